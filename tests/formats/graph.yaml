version: 1
extends: robot
about: Every key of a graph file.
seed: 3
duration_s: 0.5
stays: false
until: {port: decision.done, given: [capture.say]}
actors:
  segundo:
    use: actors.cpg.actor:Cpg
    params: {}
    inputs:
      description: [body.description]
      drive: {from: decision.drive, queue: lossless, delay_s: 0.02, optional: false}
    group: cpg
    placement: null
    restart: always
    hung_after_s: 2
  body:
    one_of:
      sim:
        params: {world: empty}
        set: {decision.leash: true}
options:
  orden: {set: [capture.say], value: TEXT, alone: alto, flag: false, help: a command}
show: [fusion.verdicts]
summary:
  alturas: {every: decision.drive, field: height}
why: segundo.targets
plot: [segundo.targets.angles_rad]
