# The whole nervous system, waiting for input.
# An actor works without an input that is marked optional, so a graph that extends this one may take it away.
version: 1

actors:
  capture:
    use: actors.capture.actor:Capture
    inputs:
      page_audio: {from: console.audio, optional: true}
      page_frames: {from: console.frames, optional: true}
      switches: {from: console.switches, optional: true}

  speech:
    use: actors.speech.actor:Speech
    inputs:
      audio: capture.audio
      streams: capture.streams
      names: {from: fusion.names, delay_s: 0.02, optional: true}
      profiles: {from: console.profiles, optional: true}
      prompts: {from: console.prompts, optional: true}

  spotter:
    use: actors.speech.actor:Spotter
    inputs:
      audio: capture.audio
      profiles: {from: console.profiles, optional: true}

  signs:
    use: actors.signs.actor:Signs
    inputs:
      frames: capture.frames
      hands: capture.hands
      requests: {from: requests}
      orders: {from: fusion.orders, delay_s: 0.02, optional: true}
      names: {from: fusion.names, delay_s: 0.02, optional: true}
      streams: capture.streams
      profiles: {from: console.profiles, optional: true}
      prompts: {from: console.prompts, optional: true}
      revisions: {from: console.revisions, optional: true}

  fusion:
    use: actors.fusion.actor:Fusion
    inputs:
      evidence:
        - {from: speech.evidence, optional: true}
        - {from: spotter.evidence, optional: true}
        - {from: signs.evidence, optional: true}
      states:
        - {from: speech.state, optional: true}
        - {from: spotter.state, optional: true}
        - {from: signs.state, optional: true}
      text: [capture.text, {from: console.text, optional: true}]
      pressed: {from: console.pressed, optional: true}
      streams: capture.streams
      activity: {from: decision.activity, delay_s: 0.02, optional: true}
      outcomes: {from: decision.outcomes, delay_s: 0.02, optional: true}
      names: {from: objects.names, delay_s: 0.02, optional: true}

  objects:
    use: actors.perception.objects.actor:ObjectTeacher
    inputs:
      description: body.description
      camera: body.camera
      lessons: {from: requests}
      shows: {from: console.shows, optional: true}
      revisions: {from: console.revisions, optional: true}

  perception:
    use: actors.perception.actor:Perception
    inputs:
      description: body.description
      camera: body.camera
      lessons: {from: requests}
      looks: {from: console.looks, optional: true}
      revisions: {from: console.revisions, optional: true}
      taught: {from: objects.taught, optional: true}

  decision:
    use: actors.decision.actor:Decision
    inputs:
      description: body.description
      orders: fusion.orders
      presence: fusion.presence
      sightings: {from: perception.sightings, optional: true}
      senses: body.senses
      camera: body.camera
      odometry: {from: cpg.odometry, delay_s: 0.02, optional: true}
      feedback: {from: "*.feedback", delay_s: 0.02, optional: true}

  cpg:
    one_of:
      legs:
        use: actors.cpg.actor:Cpg
        inputs:
          senses: {from: body.senses, optional: true}
          changes: {from: console.gait_changes, optional: true}
      wheels:
        use: actors.wheels.actor:Wheels
        inputs:
          senses: {from: body.senses, optional: true}
    choose: {by: body.robot, use: "schemas.robots.files:locomotion"}
    inputs:
      description: body.description
      drive: decision.drive

  body:
    one_of:
      sim:
        use: sim.actor:SimBody
        inputs:
          drops: {from: console.drops, optional: true}
      hw:
        use: hw.actor:HwBody
        inputs:
          arming: &arming [requests, {from: console.arming, optional: true}]
        set: &careful {fusion.attention: true, decision.leash: true}
        show: [body.state]
        summary: &link
          link: {last: body.link}
      emulated:
        use: hw.emulated:EmulatedBody
        inputs:
          arming: *arming
          drops: {from: console.drops, optional: true}
        set: *careful
        show: [body.state]
        summary: *link
      ros2:
        use: hw.ros2.actor:Ros2Body
        inputs:
          arming: *arming
        set: *careful
        show: [body.state]
    inputs:
      targets: {from: cpg.targets, delay_s: 0.02}
      orders: fusion.orders
      presence: fusion.presence
      decision: {from: decision.drive, delay_s: 0.02, optional: true}
      drive: {from: cpg.drive, tap: true, delay_s: 0.02, optional: true}

  console:
    use: actors.console.actor:Console
    hung_after_s: 10
    inputs:
      watched:
        - capture.switched
        - capture.streams
        - capture.text
        - signs.view
        - signs.state
        - signs.taken
        - signs.known
        - signs.evidence
        - speech.captions
        - speech.state
        - speech.taken
        - speech.evidence
        - spotter.evidence
        - fusion.verdicts
        - fusion.orders
        - fusion.presence
        - fusion.names
        - perception.sightings
        - perception.taken
        - perception.known
        - objects.taught
        - objects.taken
        - decision.activity
        - decision.outcomes
        - decision.neurons
        - decision.map
        - cpg.neurons
        - cpg.parameters
        - cpg.targets
        - {from: cpg.drive, tap: true, optional: true}
        - body.description
        - body.senses
        - body.camera
        - body.scene
        - body.truth
        - body.hold
        - {from: body.state, optional: true}
        - {from: body.taken, optional: true}

options:
  world: {set: body.world, value: empty|home|house|random|FILE, help: the simulated world}
  say: {set: capture.say, value: "TEXT[@SECONDS]", help: a typed command; may repeat}
  audio: {set: capture.recordings, value: "FILE[@SECONDS]", help: a recording to hear; may repeat}
  video: {set: capture.videos, value: "FILE[@SECONDS]", help: a video or photo of signs; may repeat}
  mic: {set: capture.mic, value: DEVICE, alone: default, help: listen to a microphone}
  webcam: {set: capture.webcam, value: DEVICE, alone: "0", help: watch a webcam}
  vocabulary:
    set: [speech.vocabulary, spotter.vocabulary, signs.vocabulary, fusion.vocabulary, console.vocabulary,
      decision.vocabulary, objects.vocabulary, perception.vocabulary, body.vocabulary]
    value: FILE
    help: your own words, letters, actions, objects and places
  language:
    set: [speech.language, signs.language, fusion.language, console.language]
    value: es|en
    help: of speech and of answers; typed text is understood in both
  profile:
    set: [speech.profile, spotter.profile, signs.profile, console.profile]
    value: NAME
    help: the operator whose enrolled voice and signs to use
  phone: {set: console.phone, flag: true, help: "serve the console to the local network too, over HTTPS, and show its QR code"}
  robot: {set: body.robot, value: NAME|FILE, help: "millipede, car, elegoo, quadruped, hexapod, turtlebot, or your own"}
  gait: {set: cpg.gait, value: sprint|rough|FILE, help: "a walker's gait, such as tune writes"}
  engine: {set: body.engine, value: pybullet|mujoco, help: the physics of a simulated or emulated body}
  gateway: {set: body.gateway, value: "HOST[:PORT]", help: "with --body hw, the robot's computer"}
  port: {set: body.serial_port, value: DEVICE, help: "with --body hw, the serial port of a robot on this computer"}
  camera: {set: body.camera_source, value: URL|DEVICE, help: "with --body hw, that robot's camera, such as an MJPEG address"}
  arm: {set: body.arm, flag: true, help: "with --body hw or ros2, arm the robot as the run starts"}
  ros-peer: {set: body.peers, value: HOST, help: "with --body ros2, the base's computer; may repeat"}
  ros-interface: {set: body.interface, value: NAME, help: "with --body ros2, a network interface to search"}
  ros-domain: {set: body.domain, value: NUMBER, help: "with --body ros2, in place of ROS_DOMAIN_ID"}
  ros-namespace: {set: body.namespace, value: NAME, help: "with --body ros2, that of the base's topics"}
  snapshot: {set: body.snapshot, value: FILE, help: save a picture or video of the run}

show: [speech.captions, signs.spelled, fusion.verdicts, decision.activity, body.hold]

summary:
  commands: {every: decision.commands}
  pose: {last: body.truth, field: pose}
  body_length_m: {last: body.truth, field: body_length_m}
  collisions: {last: body.truth, field: collisions}
  reached: {last: body.truth, field: reached}
  delivered: {last: body.truth, field: delivered}

why: decision.drive

plot:
  - body.truth.pose
  - decision.commands
  - decision.drive.speed_m_s
  - decision.neurons.rates
  - cpg.neurons.rates
  - cpg.targets.angles_rad

until: {port: decision.done, given: [capture.say, capture.recordings, capture.videos, capture.poses]}
