# A body and its gait alone, walking straight, and measured.
version: 1
duration_s: 10

actors:
  driver:
    use: actors.straight_driver:StraightDriver
    inputs:
      description: body.description
      senses: body.senses

  cpg:
    one_of:
      legs:
        use: actors.cpg.actor:Cpg
        inputs:
          senses: {from: body.senses, optional: true}
      wheels:
        use: actors.wheels.actor:Wheels
        inputs:
          senses: {from: body.senses, optional: true}
    choose: {by: body.robot, use: "schemas.robots.files:locomotion"}
    inputs:
      description: body.description
      drive: driver.drive

  body:
    use: sim.actor:SimBody
    params: {world: empty, blind: true}
    inputs:
      targets: {from: cpg.targets, delay_s: 0.02}

  meter:
    use: sim.gait_meter:GaitMeter
    inputs:
      description: body.description
      scene: body.scene
      joints: body.joints
      feet: body.feet
      truth: {from: body.truth, queue: lossless}

options:
  robot: {set: body.robot, value: NAME|FILE, help: "millipede, quadruped, hexapod, car, or your own"}
  world: {set: body.world, value: FILE, help: "the simulated world, for its terrain"}
  gait: {set: cpg.gait, value: sprint|rough|FILE, help: "a walker's gait, such as tune writes"}
  engine: {set: body.engine, value: pybullet|mujoco, help: the physics}
  slope: {set: body.slope_deg, value: DEGREES, help: uphill is positive}
  roughness: {set: body.roughness_m, value: METRES, help: the height of the bumps}
  steps: {set: body.step_m, value: METRES, help: the rise of each step of a stair}
  lock: {set: body.locked, value: "JOINT[@SECONDS]", help: "a joint that seizes, such as swing_3_left; may repeat"}
  limp: {set: body.limp, value: "JOINT[@SECONDS]", help: a joint whose motor fails; may repeat}
  lose: {set: body.lost, value: "LEG[@SECONDS]", help: "a leg that breaks off, such as leg_3_left; may repeat"}
  snapshot: {set: body.snapshot, value: FILE, help: save a picture or video of the run}

summary:
  gait: {last: meter.report}
  odometry_m_s: {last: cpg.odometry, field: speed_m_s}
  pose: {last: body.truth, field: pose}
  body_length_m: {last: body.truth, field: body_length_m}

why: cpg.targets

plot:
  - cpg.cells.rates
  - body.feet.contacts
  - body.joints.power_w
  - body.truth.pose.x_m
  - body.senses.pitch_deg
