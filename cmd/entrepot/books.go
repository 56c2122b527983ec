package main

type bookCommands struct{}
