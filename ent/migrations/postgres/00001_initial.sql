-- This is the first release's format. It never changes: a later one adds a migration.

-- +goose Up
-- atlas:pos api_keys[type=table] 
-- atlas:pos alarms[type=table] 
-- atlas:pos aliases[type=table] 
-- atlas:pos barred_buyers[type=table] 
-- atlas:pos baselines[type=table] 
-- atlas:pos callbacks[type=table] 
-- atlas:pos channels[type=table] 
-- atlas:pos checkpoints[type=table] 
-- atlas:pos compensations[type=table] 
-- atlas:pos costs[type=table] 
-- atlas:pos count_lines[type=table] 
-- atlas:pos cursors[type=table] 
-- atlas:pos deliveries[type=table] 
-- atlas:pos log_entries[type=table] 
-- atlas:pos head[type=table] 
-- atlas:pos holdings[type=table] 
-- atlas:pos inbounds[type=table] 
-- atlas:pos incidents[type=table] 
-- atlas:pos layer_pages[type=table] 
-- atlas:pos leases[type=table] 
-- atlas:pos levels[type=table] 
-- atlas:pos lots[type=table] 
-- atlas:pos movements[type=table] 
-- atlas:pos order_costs[type=table] 
-- atlas:pos periods[type=table] 
-- atlas:pos refund_counts[type=table] 
-- atlas:pos reports[type=table] 
-- atlas:pos requests[type=table] 
-- atlas:pos reservations[type=table] 
-- atlas:pos skus[type=table] 
-- atlas:pos sales[type=table] 
-- atlas:pos sale_attempts[type=table] 
-- atlas:pos sale_buyers[type=table] 
-- atlas:pos shops[type=table] 
-- atlas:pos shop_events[type=table] 
-- atlas:pos shortfalls[type=table] 
-- atlas:pos warehouses[type=table] 
-- atlas:pos counts[type=table] 
-- atlas:pos subscriptions[type=table] 
-- atlas:pos supplier_orders[type=table] 
-- atlas:pos vouchers[type=table] 

-- Create "api_keys" table
CREATE TABLE "api_keys" (
  "id" text NOT NULL COLLATE "C",
  "name" text NOT NULL COLLATE "C",
  "role" character varying NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "secret_hash" character varying NOT NULL COLLATE "C",
  "create_time" bigint NOT NULL,
  "revoke_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "alarms" table
CREATE TABLE "alarms" (
  "id" text NOT NULL COLLATE "C",
  "incident" character varying NOT NULL COLLATE "C",
  "clear_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "aliases" table
CREATE TABLE "aliases" (
  "id" text NOT NULL COLLATE "C",
  "code" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "units" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "barred_buyers" table
CREATE TABLE "barred_buyers" (
  "id" text NOT NULL COLLATE "C",
  "reason" text NOT NULL,
  "actor" text NOT NULL COLLATE "C",
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "baselines" table
CREATE TABLE "baselines" (
  "id" text NOT NULL COLLATE "C",
  "history" json NULL,
  "update_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "callbacks" table
CREATE TABLE "callbacks" (
  "id" text NOT NULL COLLATE "C",
  "message_id" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "type" text NOT NULL,
  "body" text NOT NULL,
  "outcome" character varying NOT NULL COLLATE "C",
  "reason" character varying NOT NULL COLLATE "C",
  "message" text NOT NULL,
  "actor" text NOT NULL,
  "first_sequence" bigint NOT NULL,
  "last_sequence" bigint NOT NULL,
  "check_state" character varying NOT NULL COLLATE "C",
  "findings" json NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "callback_create_time" to table: "callbacks"
CREATE INDEX "callback_create_time" ON "callbacks" ("create_time");
-- Create index "callback_outcome_create_time" to table: "callbacks"
CREATE INDEX "callback_outcome_create_time" ON "callbacks" ("outcome", "create_time");
-- Create index "callback_check_state" to table: "callbacks"
CREATE INDEX "callback_check_state" ON "callbacks" ("check_state");
-- Create "channels" table
CREATE TABLE "channels" (
  "id" text NOT NULL COLLATE "C",
  "code" text NOT NULL COLLATE "C",
  "warehouses" json NULL,
  PRIMARY KEY ("id")
);
-- Create "checkpoints" table
CREATE TABLE "checkpoints" (
  "id" text NOT NULL COLLATE "C",
  "sequence" bigint NOT NULL,
  "in_transit" bigint NOT NULL,
  "available" bigint NOT NULL,
  "reserved" bigint NOT NULL,
  "committed" bigint NOT NULL,
  "picking" bigint NOT NULL,
  "damaged" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "compensations" table
CREATE TABLE "compensations" (
  "id" text NOT NULL COLLATE "C",
  "state" character varying NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "buyer" text NOT NULL COLLATE "C",
  "amount" character varying NOT NULL COLLATE "C",
  "paid" boolean NOT NULL,
  "begun" boolean NOT NULL,
  "cleared" boolean NOT NULL,
  "rejected" boolean NOT NULL,
  "reason" text NOT NULL,
  "steps" json NULL,
  "audit" json NULL,
  "next_time" bigint NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "compensation_create_time" to table: "compensations"
CREATE INDEX "compensation_create_time" ON "compensations" ("create_time");
-- Create index "compensation_state_create_time" to table: "compensations"
CREATE INDEX "compensation_state_create_time" ON "compensations" ("state", "create_time");
-- Create index "compensation_next_time" to table: "compensations"
CREATE INDEX "compensation_next_time" ON "compensations" ("next_time") WHERE next_time IS NOT NULL;
-- Create "costs" table
CREATE TABLE "costs" (
  "id" text NOT NULL COLLATE "C",
  "kind" character varying NOT NULL COLLATE "C",
  "inbound" text NOT NULL COLLATE "C",
  "reservation" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "amount" character varying NOT NULL COLLATE "C",
  "currency" character varying NOT NULL COLLATE "C",
  "rate" character varying NOT NULL COLLATE "C",
  "spread" character varying NOT NULL COLLATE "C",
  "value" character varying NOT NULL COLLATE "C",
  "create_time" bigint NOT NULL,
  "digest" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "cost_create_time" to table: "costs"
CREATE INDEX "cost_create_time" ON "costs" ("create_time");
-- Create index "cost_inbound" to table: "costs"
CREATE INDEX "cost_inbound" ON "costs" ("inbound");
-- Create index "cost_reservation" to table: "costs"
CREATE INDEX "cost_reservation" ON "costs" ("reservation");
-- Create "count_lines" table
CREATE TABLE "count_lines" (
  "id" text NOT NULL COLLATE "C",
  "reference" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "quantity" bigint NOT NULL,
  "first_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "countline_reference" to table: "count_lines"
CREATE INDEX "countline_reference" ON "count_lines" ("reference");
-- Create "cursors" table
CREATE TABLE "cursors" (
  "id" text NOT NULL COLLATE "C",
  "position" bigint NOT NULL,
  "sequence" bigint NOT NULL,
  "time" bigint NOT NULL,
  "movement_hash" character varying NOT NULL COLLATE "C",
  "hash" character varying NOT NULL COLLATE "C",
  PRIMARY KEY ("id")
);
-- Create "deliveries" table
CREATE TABLE "deliveries" (
  "id" text NOT NULL COLLATE "C",
  "subscription" text NOT NULL COLLATE "C",
  "webhook_id" text NOT NULL COLLATE "C",
  "event" character varying NOT NULL COLLATE "C",
  "body" text NOT NULL,
  "state" character varying NOT NULL COLLATE "C",
  "attempts" bigint NOT NULL,
  "failure" text NOT NULL,
  "due_time" bigint NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "delivery_subscription_due_time_webhook_id" to table: "deliveries"
CREATE INDEX "delivery_subscription_due_time_webhook_id" ON "deliveries" ("subscription", "due_time", "webhook_id");
-- Create index "delivery_subscription_state_webhook_id" to table: "deliveries"
CREATE INDEX "delivery_subscription_state_webhook_id" ON "deliveries" ("subscription", "state", "webhook_id");
-- Create index "delivery_create_time" to table: "deliveries"
CREATE INDEX "delivery_create_time" ON "deliveries" ("create_time");
-- Create "log_entries" table
CREATE TABLE "log_entries" (
  "id" bigint NOT NULL,
  "sequence" bigint NOT NULL,
  "time" bigint NOT NULL,
  "movement_hash" character varying NOT NULL COLLATE "C",
  "hash" character varying NOT NULL COLLATE "C",
  "changes" json NULL,
  PRIMARY KEY ("id")
);
-- Create "head" table
CREATE TABLE "head" (
  "id" bigint NOT NULL,
  "position" bigint NOT NULL,
  "sequence" bigint NOT NULL,
  "time" bigint NOT NULL,
  "movement_hash" character varying NOT NULL COLLATE "C",
  "hash" character varying NOT NULL COLLATE "C",
  PRIMARY KEY ("id")
);
-- Create "holdings" table
CREATE TABLE "holdings" (
  "id" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "month" bigint NOT NULL,
  "idle" boolean NOT NULL,
  "figures" json NULL,
  "layers" json NULL,
  PRIMARY KEY ("id")
);
-- Create "inbounds" table
CREATE TABLE "inbounds" (
  "id" text NOT NULL COLLATE "C",
  "state" character varying NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "from_warehouse" text NOT NULL COLLATE "C",
  "lines" json NULL,
  "currency" character varying NOT NULL COLLATE "C",
  "rate" character varying NOT NULL COLLATE "C",
  "arrival_time" bigint NOT NULL,
  "supplier_order" text NOT NULL COLLATE "C",
  "version" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  "update_time" bigint NOT NULL,
  "digest" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "inbound_create_time" to table: "inbounds"
CREATE INDEX "inbound_create_time" ON "inbounds" ("create_time");
-- Create index "inbound_state_create_time" to table: "inbounds"
CREATE INDEX "inbound_state_create_time" ON "inbounds" ("state", "create_time");
-- Create "incidents" table
CREATE TABLE "incidents" (
  "id" text NOT NULL COLLATE "C",
  "kind" character varying NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "reference" text NOT NULL COLLATE "C",
  "severity" character varying NOT NULL COLLATE "C",
  "state" character varying NOT NULL COLLATE "C",
  "summary" text NOT NULL,
  "gap" bigint NOT NULL,
  "context" json NULL,
  "note" text NOT NULL,
  "acknowledger" text NOT NULL,
  "create_time" bigint NOT NULL,
  "update_time" bigint NOT NULL,
  "resolve_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "incident_create_time" to table: "incidents"
CREATE INDEX "incident_create_time" ON "incidents" ("create_time");
-- Create index "incident_state_kind_create_time" to table: "incidents"
CREATE INDEX "incident_state_kind_create_time" ON "incidents" ("state", "kind", "create_time");
-- Create "layer_pages" table
CREATE TABLE "layer_pages" (
  "id" text NOT NULL COLLATE "C",
  "layers" json NULL,
  PRIMARY KEY ("id")
);
-- Create "leases" table
CREATE TABLE "leases" (
  "id" text NOT NULL COLLATE "C",
  "holder" text NOT NULL COLLATE "C",
  "expire_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "levels" table
CREATE TABLE "levels" (
  "id" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "in_transit" bigint NOT NULL,
  "available" bigint NOT NULL,
  "reserved" bigint NOT NULL,
  "committed" bigint NOT NULL,
  "picking" bigint NOT NULL,
  "damaged" bigint NOT NULL,
  "safety_stock" bigint NOT NULL,
  "reorder_point" bigint NOT NULL,
  "unit_cost" character varying NOT NULL COLLATE "C",
  "book_cost" character varying NOT NULL COLLATE "C",
  "frozen" boolean NOT NULL,
  "arrivals" json NULL,
  "report_time" bigint NOT NULL,
  "basis" character varying NOT NULL COLLATE "C",
  "found" bigint NOT NULL,
  "shelf_time" bigint NOT NULL,
  "version" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "level_warehouse_id" to table: "levels"
CREATE INDEX "level_warehouse_id" ON "levels" ("warehouse", "id");
-- Create "lots" table
CREATE TABLE "lots" (
  "id" text NOT NULL COLLATE "C",
  "inbound" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "purchase" boolean NOT NULL,
  "units" bigint NOT NULL,
  "price" character varying NOT NULL COLLATE "C",
  "charges" json NULL,
  "spans" json NULL,
  PRIMARY KEY ("id")
);
-- Create "movements" table
CREATE TABLE "movements" (
  "id" bigint NOT NULL,
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "from_state" character varying NOT NULL COLLATE "C",
  "to_state" character varying NOT NULL COLLATE "C",
  "quantity" bigint NOT NULL,
  "available_after" bigint NOT NULL,
  "cause" character varying NOT NULL COLLATE "C",
  "reason" text NOT NULL,
  "reference" text NOT NULL COLLATE "C",
  "actor" text NOT NULL,
  "unit_cost" character varying NOT NULL COLLATE "C",
  "occur_time" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  "shelf" text NULL COLLATE "C",
  "hash" character varying NOT NULL COLLATE "C",
  PRIMARY KEY ("id")
);
-- Create index "movement_sku_id" to table: "movements"
CREATE INDEX "movement_sku_id" ON "movements" ("sku", "id");
-- Create index "movement_reference" to table: "movements"
CREATE INDEX "movement_reference" ON "movements" ("reference");
-- Create index "movement_shelf_occur_time" to table: "movements"
CREATE INDEX "movement_shelf_occur_time" ON "movements" ("shelf", "occur_time") WHERE shelf IS NOT NULL;
-- Create "order_costs" table
CREATE TABLE "order_costs" (
  "id" text NOT NULL COLLATE "C",
  "parts" json NULL,
  "charges" json NULL,
  PRIMARY KEY ("id")
);
-- Create "periods" table
CREATE TABLE "periods" (
  "id" text NOT NULL COLLATE "C",
  "level" text NULL COLLATE "C",
  "month" bigint NOT NULL,
  "next_month" bigint NOT NULL,
  "figures" json NULL,
  PRIMARY KEY ("id")
);
-- Create index "period_level_next_month" to table: "periods"
CREATE INDEX "period_level_next_month" ON "periods" ("level", "next_month");
-- Create "refund_counts" table
CREATE TABLE "refund_counts" (
  "id" text NOT NULL COLLATE "C",
  "lots" json NULL,
  PRIMARY KEY ("id")
);
-- Create "reports" table
CREATE TABLE "reports" (
  "id" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "as_of" bigint NOT NULL,
  "basis" character varying NOT NULL COLLATE "C",
  "complete" boolean NOT NULL,
  "source" text NOT NULL,
  "actor" text NOT NULL,
  "changed" bigint NOT NULL,
  "unchanged" bigint NOT NULL,
  "outdated" bigint NOT NULL,
  "unknown_codes" bigint NOT NULL,
  "reached" text NOT NULL,
  "finished" boolean NOT NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "report_create_time" to table: "reports"
CREATE INDEX "report_create_time" ON "reports" ("create_time");
-- Create index "report_warehouse_create_time" to table: "reports"
CREATE INDEX "report_warehouse_create_time" ON "reports" ("warehouse", "create_time");
-- Create "requests" table
CREATE TABLE "requests" (
  "id" text NOT NULL COLLATE "C",
  "digest" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "request_create_time" to table: "requests"
CREATE INDEX "request_create_time" ON "requests" ("create_time");
-- Create "reservations" table
CREATE TABLE "reservations" (
  "id" text NOT NULL COLLATE "C",
  "state" character varying NOT NULL COLLATE "C",
  "lines" json NULL,
  "allocations" json NULL,
  "channel" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "country" character varying NOT NULL COLLATE "C",
  "strategy" character varying NOT NULL COLLATE "C",
  "buyer" text NOT NULL COLLATE "C",
  "amount" character varying NOT NULL COLLATE "C",
  "paid" boolean NOT NULL,
  "sale" text NOT NULL COLLATE "C",
  "sale_units" bigint NOT NULL,
  "fenced" boolean NOT NULL,
  "expire_time" bigint NOT NULL,
  "due_time" bigint NULL,
  "create_time" bigint NOT NULL,
  "update_time" bigint NOT NULL,
  "digest" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "reservation_create_time" to table: "reservations"
CREATE INDEX "reservation_create_time" ON "reservations" ("create_time");
-- Create index "reservation_due_time" to table: "reservations"
CREATE INDEX "reservation_due_time" ON "reservations" ("due_time") WHERE due_time IS NOT NULL;
-- Create "skus" table
CREATE TABLE "skus" (
  "id" text NOT NULL COLLATE "C",
  "code" text NOT NULL COLLATE "C",
  "name" text NOT NULL,
  "unit_cost" character varying NOT NULL COLLATE "C",
  "aliases" json NULL,
  "components" json NULL,
  "warehouses" json NULL,
  "bundles" json NULL,
  "set_aside" json NULL,
  PRIMARY KEY ("id")
);
-- Create "sales" table
CREATE TABLE "sales" (
  "id" text NOT NULL COLLATE "C",
  "code" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "quantity" bigint NOT NULL,
  "per_buyer" bigint NOT NULL,
  "start_time" bigint NOT NULL,
  "end_time" bigint NOT NULL,
  "exclusive" boolean NOT NULL,
  "sold" bigint NOT NULL,
  "first_order_time" bigint NOT NULL,
  "reopenings" bigint NOT NULL,
  "version" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "sale_end_time" to table: "sales"
CREATE INDEX "sale_end_time" ON "sales" ("end_time");
-- Create "sale_attempts" table
CREATE TABLE "sale_attempts" (
  "id" text NOT NULL COLLATE "C",
  "sale" text NOT NULL COLLATE "C",
  "buyer" text NOT NULL COLLATE "C",
  "refused" bigint NOT NULL,
  "abandoned" bigint NOT NULL,
  "score" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "saleattempt_sale_score" to table: "sale_attempts"
CREATE INDEX "saleattempt_sale_score" ON "sale_attempts" ("sale", "score");
-- Create index "saleattempt_create_time" to table: "sale_attempts"
CREATE INDEX "saleattempt_create_time" ON "sale_attempts" ("create_time");
-- Create "sale_buyers" table
CREATE TABLE "sale_buyers" (
  "id" text NOT NULL COLLATE "C",
  "sale" text NOT NULL COLLATE "C",
  "buyer" text NOT NULL COLLATE "C",
  "units" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "shops" table
CREATE TABLE "shops" (
  "id" text NOT NULL COLLATE "C",
  "ledger" character varying NOT NULL COLLATE "C",
  "currency" character varying NOT NULL COLLATE "C",
  "time_zone" character varying NOT NULL COLLATE "C",
  "warehouses" json NULL,
  "channels" json NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "shop_events" table
CREATE TABLE "shop_events" (
  "id" text NOT NULL COLLATE "C",
  "type" character varying NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "reservation" text NOT NULL COLLATE "C",
  "buyer" text NOT NULL COLLATE "C",
  "quantity" bigint NOT NULL,
  "counter" text NULL COLLATE "C",
  "stock_after" bigint NOT NULL,
  "occur_time" bigint NOT NULL,
  "due_time" bigint NULL,
  PRIMARY KEY ("id")
);
-- Create index "shopevent_reservation" to table: "shop_events"
CREATE INDEX "shopevent_reservation" ON "shop_events" ("reservation");
-- Create index "shopevent_occur_time" to table: "shop_events"
CREATE INDEX "shopevent_occur_time" ON "shop_events" ("occur_time");
-- Create index "shopevent_counter_occur_time" to table: "shop_events"
CREATE INDEX "shopevent_counter_occur_time" ON "shop_events" ("counter", "occur_time") WHERE counter IS NOT NULL;
-- Create index "shopevent_due_time" to table: "shop_events"
CREATE INDEX "shopevent_due_time" ON "shop_events" ("due_time") WHERE due_time IS NOT NULL;
-- Create "shortfalls" table
CREATE TABLE "shortfalls" (
  "id" text NOT NULL COLLATE "C",
  "sku" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "lots" json NULL,
  PRIMARY KEY ("id")
);
-- Create "warehouses" table
CREATE TABLE "warehouses" (
  "id" text NOT NULL COLLATE "C",
  "code" text NOT NULL COLLATE "C",
  "name" text NOT NULL,
  "kind" character varying NOT NULL COLLATE "C",
  "priority" bigint NOT NULL,
  "country" character varying NOT NULL COLLATE "C",
  "paused" boolean NOT NULL,
  "stale_after" bigint NOT NULL,
  "max_sellable" bigint NOT NULL,
  "oversold_grace" bigint NOT NULL,
  "webhook_secret" text NOT NULL,
  "used" boolean NOT NULL,
  "report_time" bigint NOT NULL,
  "complete_time" bigint NOT NULL,
  "complete_basis" character varying NOT NULL COLLATE "C",
  "create_time" bigint NOT NULL,
  "file_settings" json NULL,
  "sync" json NULL,
  PRIMARY KEY ("id")
);
-- Create "counts" table
CREATE TABLE "counts" (
  "id" text NOT NULL COLLATE "C",
  "warehouse" text NOT NULL COLLATE "C",
  "state" character varying NOT NULL COLLATE "C",
  "skus" bigint NOT NULL,
  "units" bigint NOT NULL,
  "scans" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  "update_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create index "stocktake_create_time" to table: "counts"
CREATE INDEX "stocktake_create_time" ON "counts" ("create_time");
-- Create "subscriptions" table
CREATE TABLE "subscriptions" (
  "id" text NOT NULL COLLATE "C",
  "url" text NOT NULL,
  "secret" text NOT NULL,
  "events" json NULL,
  "paused" boolean NOT NULL,
  "pause_reason" text NOT NULL,
  "start_position" bigint NOT NULL,
  "create_time" bigint NOT NULL,
  PRIMARY KEY ("id")
);
-- Create "supplier_orders" table
CREATE TABLE "supplier_orders" (
  "id" text NOT NULL COLLATE "C",
  "links" json NULL,
  PRIMARY KEY ("id")
);
-- Create "vouchers" table
CREATE TABLE "vouchers" (
  "id" text NOT NULL COLLATE "C",
  "create_time" bigint NOT NULL,
  "actor" text NOT NULL,
  "reason" text NOT NULL,
  "skus" text NOT NULL,
  "entries" json NULL,
  PRIMARY KEY ("id")
);
INSERT INTO head VALUES (1, 0, 0, 0, '', '');
