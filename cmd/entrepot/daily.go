package main

type dailyCommands struct{}
