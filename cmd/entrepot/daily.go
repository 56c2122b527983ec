package main

type dailyCommands struct {
	Stock      stockCommand      `cmd:"" group:"Stock" help:"Show what can be sold." example:"stock; stock MUG-BLUE TEAPOT; stock --search 茶"`
	Levels     levelCommands     `cmd:"" group:"Stock" help:"List and set up each SKU's stock in each warehouse."`
	Adjust     adjustCommand     `cmd:"" group:"Stock" help:"Book units that were found or lost." example:"adjust MUG-BLUE --warehouse shenzhen --by -3 --reason dropped"`
	Move       moveCommand       `cmd:"" group:"Stock" help:"Set units aside as damaged, take them back, or write them off." example:"move MUG-BLUE=2 --warehouse shenzhen --from available --to damaged"`
	Movements  movementsCommand  `cmd:"" group:"Stock" help:"Show the ledger, or follow it." example:"movements --sku MUG-BLUE; movements --follow; movements --after 0 --json"`
	Warehouses warehouseCommands `cmd:"" group:"Stock" help:"List and set up warehouses."`
	SKUs       skuCommands       `cmd:"" group:"Stock" name:"skus" help:"List and set up SKUs, their aliases, and bundles."`

	Reserve      reserveCommand      `cmd:"" group:"Orders" help:"Take stock for an order." example:"reserve SO-1 MUG-BLUE=2 TEAPOT --buyer buyer-9 --ttl 1h"`
	Reservations reservationCommands `cmd:"" group:"Orders" help:"List orders, and commit, pick, ship or release them."`
	Inbounds     inboundCommands     `cmd:"" group:"Orders" help:"List, create and receive purchases and transfers."`
	Sales        saleCommands        `cmd:"" group:"Orders" help:"Run flash sales."`

	Incidents     incidentCommands     `cmd:"" group:"Oversight" help:"See and acknowledge what has gone wrong."`
	Compensations compensationCommands `cmd:"" group:"Oversight" help:"Decide about oversold orders."`
	Verify        verifyCommand        `cmd:"" group:"Oversight" help:"Replay the ledger, and exit with 1 unless it adds up." example:"verify"`
	Keys          keyCommands          `cmd:"" group:"Oversight" help:"List, create and revoke keys."`
}
