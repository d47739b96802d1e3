"""What the robot perceives: who is visible, the lidar, and the people tracker."""
