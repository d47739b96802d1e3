"""The evaluation of motion behaviours."""
