repo:
  namespace: keyfold
  api: v2.0
