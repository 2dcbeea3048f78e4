# Faults that the audit finds in a model, by property. Each is a regular expression for its cases, with its cause.
# The audit fails when one of them no longer occurs, so the change that fixes a model removes its lines.
agreement on files:
  chaotic loop .* --exact: >-
    Ranks that never wait for each other drift apart in a shared file. Which of them meet at a target and at its locks then
    depends on the last digit of a time, and the two solvers round differently. Differences of up to 5% are excused.
  loop 27 --exact: >-
    The same cause, 1.8% apart. Here the order turns on calls that end at the same instant, which a small change of a latency
    does not separate.
