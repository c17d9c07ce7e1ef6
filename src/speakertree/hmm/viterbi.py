"""The kernels of the one beam search, which both aligns and recognises.

The graph is made while it is searched, and kept for later utterances. It has three layers:

- A place is a grammar state with a node of the prefix tree. Its look-ahead is the cost of the cheapest word below.
  Where the state has no arc below a node, the place backs off at once, which is exact and merges paths early.
- A junction is a place with the unit just entered and the one before. It opens into that unit's HMMs, one for
  each unit that may follow, across word ends too.
- Those HMMs form a small tree of nodes, which share their first states where the tying allows, and end in exits
  that lead to further junctions. Children are sorted by cost, so that a loop over them can stop early.
"""

from typing import Any, NamedTuple

import numpy as np

from speakertree.gmm import simd
from speakertree.gmm.jit import inner, kernel
from speakertree.gmm.kernels import score_block
from speakertree.gmm.simd import LANES
from speakertree.hmm.network import STRETCH, Grammar, PrefixTree
from speakertree.hmm.tying import BEGINS_WORD, ENDS_WORD, LEAF, LEFT, RIGHT, SILENCE, STATES, Forest

Array = np.ndarray
# Casts also keep each kernel to one signature: numba would compile another for every literal or narrower argument.
int64: Any = np.int64
uint32: Any = np.uint32  # an unsigned index spares the check for a negative one
float32: Any = np.float32
INFINITY = float32(np.inf)
EXIT = -1  # the mixture of a node that emits nothing
INSIDE_WORD, AFTER_SILENCE = -1, -2  # an exit's label, unless it is the pronunciation that ends there
PLACES, STEPS, NODES, KEYS, FULL = range(5)  # the entries of Graph.used
BINS = 256


def _record(*fields: tuple[str, Any]) -> np.dtype:
    return np.dtype(list(fields), align=True)


_RANGE = ("first", "i4"), ("end", "i4")  # of children; first is -1 until they are made
_CONTEXT = ("label", "i4"), ("place", "i4"), ("left", "i2"), ("unit", "i2")
PLACE = _record(("state", "i4"), ("node", "i4"), ("lookahead", "f4"), *_RANGE)
STEP = _record(("unit", "i4"), ("place", "i4"), ("cost", "f4"))
NODE = _record(("mixture", "i4"), ("cost", "f4"), *_RANGE, ("token", "i4"), *_CONTEXT)
ENTRY = _record(("key", "i8"), *_RANGE)
OPTION = _record(("cost", "f4"), ("label", "i4"), ("place", "i4"), ("unit", "i4"))
TOKEN = _record(("node", "i4"), ("mixture", "i4"), ("cost", "f4"), ("link", "i4"))
LINK = _record(("previous", "i4"), ("node", "i4"), ("frame", "i4"))
EVENT = _record(("frame", "i4"), ("mixture", "i4"), ("unit", "i4"), ("label", "i4"))
OUTCOME = _record(("events", "i8"), ("cost", "f8"), ("complete", "?"))


class Graph(NamedTuple):
    tree: PrefixTree
    grammar: Grammar
    forest: Forest
    same_left: Array
    word_cost: float
    silence_cost: float
    used: Array
    table: Array  # ENTRY: open addressing over places and junctions
    places: Array
    steps: Array
    nodes: Array
    options: Array  # scratch: the ways on from one junction,
    option_mixtures: Array  # their mixtures [options, STATES],
    order: Array  # and their order


class Scorer(NamedTuple):
    """Mixtures are scored on demand, for a whole block of frames at once."""

    packed: Array
    offsets: Array
    transitions: Array  # [mixtures, 2] the scaled costs of staying and of leaving
    scale: float
    block: Array
    work: Array
    costs: Array  # [mixtures * LANES]
    scored_at: Array  # [mixtures] the block that `costs` holds


class Beam(NamedTuple):
    width: float
    max_active: int
    trace_states: bool
    tokens: Array  # [2, capacity]
    links: Array
    histogram: Array


@inner
def _entry(graph: Graph, key: int) -> Any:
    """The table's entry for a positive key; a new one has first = -1."""
    table = graph.table
    mask = len(table) - 1
    slot = int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & mask
    while table[slot].key != key:
        if table[slot].key == 0:
            table[slot].key, table[slot].first = key, -1
            graph.used[KEYS] += 1
        else:
            slot = (slot + 1) & mask
    return table[slot]


@inner
def _first_arc(grammar: Grammar, state: int, pronunciation: int) -> int:
    """The state's first arc for this pronunciation or a later one."""
    low, high = int64(grammar.offsets[state]), int64(grammar.offsets[state + 1])
    while low < high:
        middle = (low + high) >> 1
        if grammar.pronunciation[middle] < pronunciation:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _back_off(grammar: Grammar, state: int, first: int, end: int) -> tuple[int, int, float]:
    """Back off until a state has an arc for pronunciations first:end. Gives the state or -1, the arc, the cost."""
    cost, arc = 0.0, int64(0)
    while state >= 0:
        arc = _first_arc(grammar, state, first)
        if arc < grammar.offsets[state + 1] and grammar.pronunciation[arc] < end:
            break
        cost += grammar.backoff_cost[state]
        state = int64(grammar.backoff_state[state])
    return state, arc, cost


@inner
def _place(graph: Graph, state: int, node: int) -> int:
    entry = _entry(graph, (state * len(graph.tree.unit) + node) * 2 + 1)
    if entry.first < 0:
        grammar, end = graph.grammar, int64(graph.tree.end[node])
        lookahead, paid, backed = np.inf if node else 0.0, 0.0, state
        while node and backed >= 0:
            arc, stop = _first_arc(grammar, backed, int64(graph.tree.first[node])), _first_arc(grammar, backed, end)
            while arc < stop:
                whole = arc % STRETCH == 0 and arc + STRETCH <= stop
                lookahead = min(lookahead, paid + (grammar.lowest[arc // STRETCH] if whole else grammar.cost[arc]))
                arc += STRETCH if whole else 1
            paid += grammar.backoff_cost[backed]
            backed = int64(grammar.backoff_state[backed])
        entry.first = graph.used[PLACES]
        graph.used[PLACES] += 1
        place = graph.places[entry.first]
        place.state, place.node, place.lookahead, place.first = state, node, lookahead, -1
    return int64(entry.first)


@inner
def _has_room(graph: Graph) -> bool:
    """Whether any one place or junction can still be opened."""
    used, need = graph.used, len(graph.options)
    if used[NODES] + (STATES + 1) * need > len(graph.nodes) or used[STEPS] + need > len(graph.steps):
        used[FULL] = 1
    if used[KEYS] + 2 * need > len(graph.places):
        used[FULL] = 1
    return used[FULL] == 0


@inner
def _open_place(graph: Graph, index: int) -> Any:
    """The place, with its steps made: one per unit that may come next within the word, or start the next."""
    place, tree, used = graph.places[index], graph.tree, graph.used
    if place.first < 0:
        place.first = used[STEPS]
        if place.node == 0:
            step = graph.steps[used[STEPS]]
            step.unit, step.place, step.cost = SILENCE, index, graph.silence_cost
            used[STEPS] += 1
        for child in range(int64(tree.children[place.node]), tree.children[place.node + 1]):
            first, end = int64(tree.first[child]), int64(tree.end[child])
            state, _, cost = _back_off(graph.grammar, int64(place.state), first, end)
            if state >= 0:
                step = graph.steps[used[STEPS]]
                step.unit, step.place = tree.unit[child], _place(graph, state, child)
                cost += graph.places[step.place].lookahead - place.lookahead
                step.cost = cost + (graph.word_cost if place.node == 0 else 0)
                used[STEPS] += 1
        place.end = used[STEPS]
    return place


@inner
def _add_options(graph: Graph, count: int, index: int, cost: float, label: int) -> int:
    """Insert a place's steps among the first `count` options, keeping `order` sorted by cost."""
    place = _open_place(graph, index)
    for s in range(place.first, place.end):
        step, option = graph.steps[s], graph.options[count]
        option.cost, option.label, option.place, option.unit = cost + step.cost, label, step.place, step.unit
        at = count
        while at and graph.options[graph.order[at - 1]].cost > option.cost:
            graph.order[at] = graph.order[at - 1]
            at -= 1
        graph.order[at] = count
        count += 1
    return count


@inner
def _add_nodes(graph: Graph, first: int, end: int, level: int, paid: float, unit: int) -> None:
    """A node for each distinct mixture that options order[first:end] have at this level, or an exit for each.

    For now, a node's first:end are its own options.
    """
    order, mixtures = graph.order, graph.option_mixtures
    while first < end:
        option, node = graph.options[order[first]], graph.nodes[graph.used[NODES]]
        graph.used[NODES] += 1
        node.cost, node.token, stop = option.cost - paid, 0, first + 1
        if level == STATES:
            node.mixture, node.first, node.label, node.place = EXIT, -1, option.label, option.place
            node.left, node.unit = graph.same_left[option.unit, unit], option.unit
        else:
            node.mixture, node.unit, node.label = mixtures[order[first], level], unit, INSIDE_WORD
            for other in range(stop, end):
                moved = order[other]
                if mixtures[moved, level] == node.mixture:
                    for at in range(other, stop, -1):
                        order[at] = order[at - 1]
                    order[stop] = moved
                    stop += 1
            node.first, node.end = first, stop
        first = stop


@inner
def _open_exit(graph: Graph, index: int) -> bool:
    """Give an exit the first states of its junction as children. False if the graph is full."""
    if not _has_room(graph):
        return False
    origin, tree, forest, used = graph.nodes[index], graph.tree, graph.forest, graph.used
    left, unit, place = int64(origin.left), int64(origin.unit), graph.places[origin.place]
    units = len(graph.same_left)
    entry = _entry(graph, ((int64(origin.place) * units + left) * units + unit + 1) * 2)
    if entry.first < 0:
        label = int64(AFTER_SILENCE if unit == SILENCE else INSIDE_WORD)
        count = _add_options(graph, int64(0), int64(origin.place), 0.0, label)
        for word in range(int64(tree.first[place.node]), tree.own_end[place.node]):
            state, arc, cost = _back_off(graph.grammar, int64(place.state), word, word + 1)
            if state >= 0:
                after = _place(graph, int64(graph.grammar.next[arc]), int64(0))
                count = _add_options(graph, count, after, cost + graph.grammar.cost[arc] - place.lookahead, word)
        for k in range(count):
            option = graph.options[k]
            position = BEGINS_WORD * (place.node < tree.children[1]) + ENDS_WORD * (option.label >= 0)
            for state in range(STATES):
                at = STATES * unit + state
                while forest.topic[at] != LEAF:
                    topic = forest.topic[at]
                    value = left if topic == LEFT else option.unit if topic == RIGHT else position
                    at = forest.target[at] + forest.members[at, value]
                graph.option_mixtures[k, state] = forest.target[at]
        entry.first = parents = used[NODES]
        _add_nodes(graph, int64(0), count, int64(0), 0.0, unit)
        entry.end = used[NODES]
        for level in range(1, STATES + 1):
            children = used[NODES]
            for parent in range(parents, children):
                node = graph.nodes[parent]
                first, end, node.first = int64(node.first), int64(node.end), used[NODES]
                _add_nodes(graph, first, end, level, np.float64(graph.options[graph.order[first]].cost), unit)
                node.end = used[NODES]
            parents = children
    origin.first, origin.end = entry.first, entry.end
    return True


@inner
def _open_start(graph: Graph, state: int) -> int:
    """A node whose children are the exits by which an utterance may begin."""
    count = _add_options(graph, int64(0), _place(graph, state, int64(0)), 0.0, int64(INSIDE_WORD))
    index = graph.used[NODES]
    graph.used[NODES] += 1
    _add_nodes(graph, int64(0), count, int64(STATES), 0.0, int64(SILENCE))
    graph.nodes[index].first, graph.nodes[index].end = index + 1, graph.used[NODES]
    return index


@inner
def _score(scorer: Scorer, mixture: int, stamp: int) -> None:
    first, end = scorer.offsets[mixture], scorer.offsets[mixture + 1]
    likelihood = score_block(scorer.packed, first, end, scorer.block, int64(0), scorer.work)
    simd.store(scorer.costs, mixture * LANES, simd.multiply(likelihood, simd.splat(-scorer.scale)))
    scorer.scored_at[mixture] = stamp


@inner
def _narrowed(beam: Beam, tokens: Array, count: int, best: float) -> float:
    """The beam's width, or less where it would hold more than max_active tokens."""
    if count <= beam.max_active:
        return float32(beam.width)
    histogram, per_cost = beam.histogram, float32(BINS / beam.width)
    for at in range(BINS + 1):
        histogram[at] = 0
    for k in range(count):
        histogram[uint32(min((tokens[k].cost - best) * per_cost, float32(BINS)))] += 1
    kept = at = 0
    while at < BINS and kept < beam.max_active:
        kept += histogram[at]
        at += 1
    return float32(at / per_cost)


@inner
def _stay(
    nodes: Array, scorer: Scorer, old: Array, count: int, best: float, width: float, new: Array, frame: int, stamp: int
) -> tuple[int, int, float]:
    """Drop the tokens outside the beam, and let the rest take their self-loops. Returns both counts and the best cost.

    Whether a token survives is unpredictable, so these loops write always and count conditionally.
    """
    kept = uint32(0)
    for k in range(uint32(count)):
        token = old[k]
        token.cost -= best  # so that float32 stays exact on long utterances
        survives = token.cost <= width
        old[kept] = token
        kept = uint32(kept + survives)
    if frame == 0:
        return int64(kept), int64(0), INFINITY
    lowest, lane = INFINITY, uint32(frame % LANES)
    for k in range(kept):
        new[k] = old[k]
        token = new[k]
        mixture = uint32(token.mixture)
        if scorer.scored_at[mixture] != stamp:
            _score(scorer, int64(mixture), stamp)
        token.cost += scorer.transitions[mixture, 0] + scorer.costs[uint32(mixture * LANES + lane)]
        lowest = min(lowest, token.cost)
        node = nodes[uint32(token.node)]
        node.token = k
        simd.prefetch(nodes, node.first)
    return int64(kept), int64(kept), lowest


@inner
def _advance(
    graph: Graph, scorer: Scorer, beam: Beam, frame: int, stamp: int, count: int, best: float, links: int
) -> tuple[int, float, int]:
    """Pass the tokens into one more frame. Returns their new count (-1 if out of room), best cost and links."""
    old, new, nodes = beam.tokens[frame & 1], beam.tokens[~frame & 1], graph.nodes
    costs, scored_at, transitions, lane = scorer.costs, scorer.scored_at, scorer.transitions, uint32(frame % LANES)
    width, trace_states = _narrowed(beam, old, count, best), beam.trace_states
    count, made, lowest = _stay(nodes, scorer, old, count, best, width, new, frame, stamp)
    for k in range(uint32(count)):
        token = old[k]
        source, leaving = nodes[uint32(token.node)], token.cost + transitions[uint32(token.mixture), 1]
        child, last_child = int64(source.first), int64(source.end)
        while child < last_child:
            # The targets are either the children themselves, or the children of one child that is an exit.
            way, link, unlinked_exit = nodes[uint32(child)], token.link, -1
            if leaving + way.cost > width:
                break
            if way.mixture != EXIT:
                target, end, paid, child = child, last_child, leaving, last_child
            else:
                if way.first < 0 and not _open_exit(graph, child):
                    return -1, lowest, links
                unlinked_exit = child if way.label != INSIDE_WORD else -1
                target, end, paid, child = int64(way.first), int64(way.end), leaving + way.cost, child + 1
            while target < end and paid + nodes[uint32(target)].cost <= width:
                node = nodes[uint32(target)]
                mixture, slot = uint32(node.mixture), uint32(node.token)
                if scored_at[mixture] != stamp:
                    _score(scorer, int64(mixture), stamp)
                cost = paid + node.cost + costs[uint32(mixture * LANES + lane)]
                rival = new[slot]  # the node's own token, unless the slot is left from an earlier frame
                taken = (slot < made) & (rival.node == target)
                if cost < (rival.cost if taken else lowest + width):
                    if made == len(new) or links + 2 > len(beam.links):
                        return -1, lowest, links
                    slot = node.token = slot if taken else uint32(made)
                    made += not taken
                    if unlinked_exit >= 0:
                        record = beam.links[links]
                        record.previous, record.node, record.frame = link, unlinked_exit, frame
                        link, links, unlinked_exit = np.int32(links), links + 1, -1
                    winner = new[slot]
                    winner.node, winner.mixture, winner.cost, winner.link = target, mixture, cost, link
                    lowest = min(lowest, cost)
                    if trace_states:
                        record = beam.links[links]
                        record.previous, record.node, record.frame = link, target, frame
                        winner.link, links = links, links + 1
                target += 1
    return made, lowest, links


@inner
def _finish(graph: Graph, tokens: Array, count: int) -> tuple[int, int, float]:
    """The best token that may end the utterance, its exit and its cost; the token is -1 if there is none."""
    winner, winning_exit, lowest = -1, -1, np.inf
    for k in range(count):
        node = graph.nodes[tokens[k].node]
        for child in range(node.first, node.end):
            way = graph.nodes[child]
            if way.mixture == EXIT and way.unit == SILENCE:  # the silence that the exit leads to is not taken
                cost = tokens[k].cost + way.cost - graph.silence_cost
                cost += graph.grammar.final_cost[graph.places[way.place].state]
                if cost < lowest:
                    winner, winning_exit, lowest = k, child, cost
    return winner, winning_exit, lowest


@kernel
def search(
    graph: Graph,
    scorer: Scorer,
    beam: Beam,
    frames: Array,
    bounds: Array,
    starts: Array,
    events: Array,
    outcomes: Array,
) -> int:
    """Search utterances frames[bounds[u, 0]:bounds[u, 1]] from grammar states starts[u]. Returns how many fitted.

    Each path is written to `events` backwards: the labelled exits and, if traced, every state entered.
    """
    written = stamp = 0
    for mixture in range(len(scorer.scored_at)):
        scorer.scored_at[mixture] = -1
    for utterance in range(len(starts)):
        if not _has_room(graph):
            return utterance
        start, length = bounds[utterance, 0], bounds[utterance, 1] - bounds[utterance, 0]
        seed = beam.tokens[0, 0]
        seed.node, seed.mixture, seed.cost, seed.link = _open_start(graph, starts[utterance]), 0, 0, -1
        count, best, links, paid = int64(length > 0), float32(0), int64(0), -np.float64(scorer.transitions[0, 1])
        for frame in range(length):
            if frame % LANES == 0:
                stamp += 1
                for lane in range(LANES):
                    for d in range(frames.shape[1]):
                        scorer.block[0, d, lane] = frames[start + min(frame + lane, length - 1), d]
            paid += best
            count, best, links = _advance(graph, scorer, beam, frame, stamp, count, best, links)
            if count <= 0:
                break
        if count < 0 or links == len(beam.links):
            return utterance
        tokens, outcome = beam.tokens[length & 1], outcomes[utterance]
        winner, last_exit, cost = _finish(graph, tokens, count)
        outcome.complete, outcome.cost, link = winner >= 0, paid + cost, -1
        if winner >= 0:
            link, record = links, beam.links[links]
            record.previous, record.node, record.frame = tokens[winner].link, last_exit, length
        else:
            for k in range(count):
                link = tokens[k].link if tokens[k].cost == best else link
        before = written
        while link >= 0:
            record, event = beam.links[link], events[written]
            node = graph.nodes[record.node]
            event.frame, event.mixture, event.unit, event.label = record.frame, node.mixture, node.unit, node.label
            link, written = record.previous, written + 1
        outcome.events = written - before
    return len(starts)
