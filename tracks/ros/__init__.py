"""Bags, read and written with rosbags and without ROS."""
