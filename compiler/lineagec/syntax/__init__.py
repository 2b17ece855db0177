"""Both front ends. Each reads text into the same plain values, which become one Document."""
