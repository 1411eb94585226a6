pool a  pool b
gate g   g -30%-> a  g -30%-> b // expect W013: add up to 60, not 100
gate h   h -30%-> a  h -70%-> b
