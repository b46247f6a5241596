"""The functions behind `causalbridge.*`: each takes whatever `cb.graph` takes."""
