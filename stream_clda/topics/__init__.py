"""From local topics to global ones: k-means, lasting ids, life events, labels and themes."""
