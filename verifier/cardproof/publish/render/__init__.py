"""How a rulebook looks: its content as document nodes."""
