generator: nexmark
seed: 21
files: 4
