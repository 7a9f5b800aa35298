# A linear head for a labelled set's own classes. On MSL v2.1 it makes the bundled onboard-msl.
task: head

model: onboard # a bundled name or a folder; its encoder, mask and verdict are kept
even: false # take the classes as equally common, and not as common as they are in the set
