"""Where the page's words meet the pixels, one way: collect, resolve, score, select. See `fuse`.

Only `collect`, `grounding` and `sentence` use models. The rest are functions of the evidence.
"""
