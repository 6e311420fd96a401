"""Running a released Pagr beside today's, and having it write fixtures.

Nothing here imports Pagr: each version is driven through its commands, sockets and files.
"""
