"""The parts of the page, one module each. Each makes a Section from a Run, or None if it has nothing to show."""
