class_name HUD
extends Node
## A class of the game that is named like a constant.
