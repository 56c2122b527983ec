package main

type databaseCommands struct{}
