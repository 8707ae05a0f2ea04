format: jb-book
root: index
parts:
  - caption: The problem
    numbered: 1
    chapters:
      - file: task
  - caption: Separation and wavelets
    numbered: 1
    chapters:
      - file: rpca
      - file: wavelets
      - file: mfcc
      - file: svm
      - file: gmm
      - file: noyum
      - file: leakage
  - caption: Beats and two models
    numbered: 1
    chapters:
      - file: rhythm
      - file: cepstra
      - file: vocals
      - file: maddage
  - caption: Trees and verification
    numbered: 1
    chapters:
      - file: packets
      - file: bsat
      - file: verification
      - file: tadj
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: separator
      - file: voiceprints
      - file: embedding
      - file: strangers
      - file: field
      - file: own_recordings
  - caption: Findings
    chapters:
      - file: claims
      - file: papers/noyum
      - file: papers/maddage
      - file: papers/tadj
      - file: performance
      - file: limits
  - caption: Reference
    chapters:
      - file: notation
      - file: glossary
      - file: data
      - file: rerunning
      - file: commands
      - file: files
      - file: api
      - file: bibliography
