"""Pictures of a separation: in a terminal, as SVG and as a web page."""
