pool a  source s
a --> s // expect E017: into the source `s`
