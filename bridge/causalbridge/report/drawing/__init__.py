"""Pictures of graphs: a scene is placed, routed, and then written in some format."""
