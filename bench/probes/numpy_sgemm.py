"""Prints the best time of a product of two square matrices of floats. Arguments: the side, the clock, the runs."""

import sys
import time
import timeit

import numpy

side, runs = int(sys.argv[1]), int(sys.argv[3])
clock = time.process_time if sys.argv[2] == "cpu" else time.monotonic
a, b, c = numpy.random.default_rng(1).integers(8, size=(3, side, side)).astype(numpy.float32)
print(min(timeit.repeat(lambda: numpy.matmul(a, b, out=c), timer=clock, repeat=runs, number=1)))
