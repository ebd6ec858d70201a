"""Grade a whole class: a download goes in, and a gradebook, reports and a dashboard come out.

download ─► intake ─► enrolment ─► session ─► store ─► gradebook · reports · dashboard
              roster ─┘              └─ markers: this machine's cores, or a cluster
"""
