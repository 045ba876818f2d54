"""From a separation to a layout: spelling, staves, clefs, beams and markings."""
