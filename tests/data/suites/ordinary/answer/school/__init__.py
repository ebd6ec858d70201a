from .average import average
