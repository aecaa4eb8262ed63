"""Character boxes for real crops, from their text and a model's detections."""
