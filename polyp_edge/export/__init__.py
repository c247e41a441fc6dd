"""Convert, quantize and verify. The one part that needs TensorFlow."""
