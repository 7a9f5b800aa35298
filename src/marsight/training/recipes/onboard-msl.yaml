# A linear head for a labelled set's own classes. On MSL v2.1 it makes the bundled onboard-msl.
task: head

model: onboard # a bundled name or a folder, whose encoder, mask and verdict are kept; or DINOv2-S
most_a_class: 2000 # training frames, drawn at random, one file an exposure
least_a_class: 60 # a class with fewer frames is filled with random views of them
even: false # take the classes as equally common; otherwise their weights are chosen on val
