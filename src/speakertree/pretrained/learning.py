"""Learn the projection: a small network tells HMM states apart through a bottleneck, which LDA then makes diagonal."""

import numpy as np
import torch
from torch import nn

from speakertree.gmm.transforms import lda
from speakertree.pretrained.encoder import Projection
from speakertree.pretrained.precision import number_type
from speakertree.ragged import sum_by

HIDDEN, BOTTLENECK = 512, 64
INPUT_DROPOUT, DROPOUT, RATE, DECAY = 0.15, 0.2, 2e-3, 0.1
BATCH, EPOCHS, LEAST_STEPS = 512, 2.5, 100
MOST_ROWS = 600_000
STATE_SHARE = 10  # no state is drawn more than this many times as often as the mean, or silence would be half of it
LDA_ROWS = 200_000


def _train(rows: np.ndarray, labels: np.ndarray, seed: int) -> Projection:
    """On the processor, where a seed repeats a result exactly."""
    torch.manual_seed(seed)
    sample = rows[:: 1 + len(rows) // 10_000].astype(np.float32)
    mean, scale = torch.from_numpy(sample.mean(axis=0)), torch.from_numpy(1 / (sample.std(axis=0) + 1e-3))
    first, second = nn.Linear(rows.shape[1], HIDDEN), nn.Linear(HIDDEN, BOTTLENECK, bias=False)
    network = nn.Sequential(first, nn.ReLU(), nn.Dropout(DROPOUT), second, nn.Linear(BOTTLENECK, labels.max() + 1))
    counts = np.bincount(labels)
    chance = torch.from_numpy(np.minimum(1, STATE_SHARE * counts.mean() / counts[labels]))
    steps = max(LEAST_STEPS, round(EPOCHS * float(chance.sum()) / BATCH))
    passes = 1 + steps * BATCH // int(chance.sum())
    drawn = [torch.nonzero(torch.rand(len(chance)) < chance)[:, 0] for _ in range(passes + 1)]
    order = torch.cat([own[torch.randperm(len(own))] for own in drawn])
    # Drawing new masks would take as long as the training itself, so each batch takes a stretch of these.
    masks = (torch.rand(8 * BATCH, rows.shape[1]) > INPUT_DROPOUT) * scale / (1 - INPUT_DROPOUT)
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, total_steps=steps, pct_start=0.1)
    inputs, targets = torch.from_numpy(rows), torch.from_numpy(labels).long()
    for batch in order.split(BATCH)[:steps]:
        mask = masks[int(torch.randint(7 * BATCH, ())) :][: len(batch)]
        with torch.autocast("cpu", torch.bfloat16, enabled=number_type("cpu") == torch.bfloat16):
            loss = nn.functional.cross_entropy(network((inputs[batch] - mean) * mask), targets[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    weights = first.weight * scale
    return Projection(
        *(part.detach().numpy().copy() for part in (weights.T, first.bias - weights @ mean, second.weight.T))
    )


def learn_projection(
    rows: np.ndarray, labels: np.ndarray, is_speech: np.ndarray, features: int, seed: int
) -> Projection:
    """`labels` are the HMM states of the encoder's `rows`."""
    network, spoken = _train(rows, labels, seed), np.flatnonzero(is_speech)
    spoken = spoken[:: 1 + len(spoken) // LDA_ROWS]
    points = np.concatenate([network(rows[part]) for part in np.array_split(spoken, 20)]).astype(np.float64)
    counts = np.bincount(labels[spoken])
    directions = lda(points.T @ points, sum_by(labels[spoken], points, len(counts)), counts, features)
    return Projection(network.first, network.bias, (network.second @ directions).astype(np.float32))
