description: Encounters of every kind, with widths, speeds, sides, reactions, noise and rates drawn at random.

run: {encounters: 1200}
robot: {max_acceleration: 2.0}
staging: {}  # `passerby scenario show encounters --resolved` lists the ranges
