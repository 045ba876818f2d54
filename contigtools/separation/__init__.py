"""From a piece to its voices: groups, textures, contigs and the policies that connect them."""
