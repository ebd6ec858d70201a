class Vehicle:
    built = 0

    def __init__(self):
        Vehicle.built += 1

    def sound(self):
        return "brum"
