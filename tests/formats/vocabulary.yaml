version: 1
actions:
  stop: [alto]
  forward: [échale]
  search: [busca]
verbs:
  go: [ve]
speeds:
  slow: [despacio]
objects:
  taza: [pocillo]
places:
  baño: []
words:
  name: [robot]
  then: [y luego]
  toward: [al]
  article: [el]
  urgent: [aguas con]
letters:
  Ñ: forward
attention_letter: Y
spelling_letter: U
