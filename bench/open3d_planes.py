"""Times Open3D's segment_plane for bench/hyperplanes.R.

Arguments: a file of x, y, z doubles, the distance threshold, the probability at which RANSAC may
stop early, and the number of runs. Prints the seconds and the count of each run.
"""

import sys
import time

import numpy
import open3d

path, threshold, probability, runs = sys.argv[1:]
points = open3d.utility.Vector3dVector(numpy.fromfile(path).reshape(-1, 3))
cloud = open3d.geometry.PointCloud(points)
for _ in range(int(runs)):
    start = time.perf_counter()
    _, inliers = cloud.segment_plane(float(threshold), 3, 1000, float(probability))
    print(time.perf_counter() - start, len(inliers))
