project('scale', 'c', default_options: ['buildtype=release'])
executable('scale', 'main.c', 'scale.c', dependencies: dependency('loop-interchange'))
