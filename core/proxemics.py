"""The distance that people like others to keep."""

PERSONAL_SPACE = 1.2  # m between centres (Hall 1968), within which the robot intrudes
