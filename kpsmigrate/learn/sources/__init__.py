"""Where examples come from: commits, patches and pairs of trees."""
