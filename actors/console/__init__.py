"""The page in the browser from which a person watches and commands the robot."""
