version: 1
actors:
  sender:
    use: ours.py:Sender
  receiver:
    use: ours.py:Receiver
    inputs:
      payloads: sender.payloads
until: {port: receiver.done}
