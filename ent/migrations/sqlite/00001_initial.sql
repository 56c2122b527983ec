-- This is the first release's format. It never changes: a later one adds a migration.

-- +goose Up
-- WITHOUT ROWID, which ent cannot say, is added by hand: a narrow table with a text key is then one tree and not two.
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
CREATE TABLE `api_keys` (
  `id` text NOT NULL,
  `name` text NOT NULL,
  `role` text NOT NULL,
  `warehouse` text NOT NULL,
  `secret_hash` text NOT NULL,
  `create_time` integer NOT NULL,
  `revoke_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "alarms" table
CREATE TABLE `alarms` (
  `id` text NOT NULL,
  `incident` text NOT NULL,
  `clear_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "aliases" table
CREATE TABLE `aliases` (
  `id` text NOT NULL,
  `code` text NOT NULL,
  `warehouse` text NOT NULL,
  `sku` text NOT NULL,
  `units` integer NOT NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create "barred_buyers" table
CREATE TABLE `barred_buyers` (
  `id` text NOT NULL,
  `reason` text NOT NULL,
  `actor` text NOT NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "baselines" table
CREATE TABLE `baselines` (
  `id` text NOT NULL,
  `history` json NULL,
  `update_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "callbacks" table
CREATE TABLE `callbacks` (
  `id` text NOT NULL,
  `message_id` text NOT NULL,
  `warehouse` text NOT NULL,
  `type` text NOT NULL,
  `body` text NOT NULL,
  `outcome` text NOT NULL,
  `reason` text NOT NULL,
  `message` text NOT NULL,
  `actor` text NOT NULL,
  `first_sequence` integer NOT NULL,
  `last_sequence` integer NOT NULL,
  `check_state` text NOT NULL,
  `findings` json NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "callback_create_time" to table: "callbacks"
CREATE INDEX `callback_create_time` ON `callbacks` (`create_time`);
-- Create index "callback_outcome_create_time" to table: "callbacks"
CREATE INDEX `callback_outcome_create_time` ON `callbacks` (`outcome`, `create_time`);
-- Create index "callback_check_state" to table: "callbacks"
CREATE INDEX `callback_check_state` ON `callbacks` (`check_state`);
-- Create "channels" table
CREATE TABLE `channels` (
  `id` text NOT NULL,
  `code` text NOT NULL,
  `warehouses` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "checkpoints" table
CREATE TABLE `checkpoints` (
  `id` text NOT NULL,
  `sequence` integer NOT NULL,
  `in_transit` integer NOT NULL,
  `available` integer NOT NULL,
  `reserved` integer NOT NULL,
  `committed` integer NOT NULL,
  `picking` integer NOT NULL,
  `damaged` integer NOT NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create "compensations" table
CREATE TABLE `compensations` (
  `id` text NOT NULL,
  `state` text NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `buyer` text NOT NULL,
  `amount` text NOT NULL,
  `paid` bool NOT NULL,
  `begun` bool NOT NULL,
  `cleared` bool NOT NULL,
  `rejected` bool NOT NULL,
  `reason` text NOT NULL,
  `steps` json NULL,
  `audit` json NULL,
  `next_time` integer NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "compensation_create_time" to table: "compensations"
CREATE INDEX `compensation_create_time` ON `compensations` (`create_time`);
-- Create index "compensation_state_create_time" to table: "compensations"
CREATE INDEX `compensation_state_create_time` ON `compensations` (`state`, `create_time`);
-- Create index "compensation_next_time" to table: "compensations"
CREATE INDEX `compensation_next_time` ON `compensations` (`next_time`) WHERE next_time IS NOT NULL;
-- Create "costs" table
CREATE TABLE `costs` (
  `id` text NOT NULL,
  `kind` text NOT NULL,
  `inbound` text NOT NULL,
  `reservation` text NOT NULL,
  `sku` text NOT NULL,
  `amount` text NOT NULL,
  `currency` text NOT NULL,
  `rate` text NOT NULL,
  `spread` text NOT NULL,
  `value` text NOT NULL,
  `create_time` integer NOT NULL,
  `digest` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "cost_create_time" to table: "costs"
CREATE INDEX `cost_create_time` ON `costs` (`create_time`);
-- Create index "cost_inbound" to table: "costs"
CREATE INDEX `cost_inbound` ON `costs` (`inbound`);
-- Create index "cost_reservation" to table: "costs"
CREATE INDEX `cost_reservation` ON `costs` (`reservation`);
-- Create "count_lines" table
CREATE TABLE `count_lines` (
  `id` text NOT NULL,
  `reference` text NOT NULL,
  `sku` text NOT NULL,
  `quantity` integer NOT NULL,
  `first_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "countline_reference" to table: "count_lines"
CREATE INDEX `countline_reference` ON `count_lines` (`reference`);
-- Create "cursors" table
CREATE TABLE `cursors` (
  `id` text NOT NULL,
  `position` integer NOT NULL,
  `sequence` integer NOT NULL,
  `time` integer NOT NULL,
  `movement_hash` text NOT NULL,
  `hash` text NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "deliveries" table
CREATE TABLE `deliveries` (
  `id` text NOT NULL,
  `subscription` text NOT NULL,
  `webhook_id` text NOT NULL,
  `event` text NOT NULL,
  `body` text NOT NULL,
  `state` text NOT NULL,
  `attempts` integer NOT NULL,
  `failure` text NOT NULL,
  `due_time` integer NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "delivery_subscription_due_time_webhook_id" to table: "deliveries"
CREATE INDEX `delivery_subscription_due_time_webhook_id` ON `deliveries` (`subscription`, `due_time`, `webhook_id`);
-- Create index "delivery_subscription_state_webhook_id" to table: "deliveries"
CREATE INDEX `delivery_subscription_state_webhook_id` ON `deliveries` (`subscription`, `state`, `webhook_id`);
-- Create index "delivery_create_time" to table: "deliveries"
CREATE INDEX `delivery_create_time` ON `deliveries` (`create_time`);
-- Create "log_entries" table
CREATE TABLE `log_entries` (
  `id` integer NOT NULL,
  `sequence` integer NOT NULL,
  `time` integer NOT NULL,
  `movement_hash` text NOT NULL,
  `hash` text NOT NULL,
  `changes` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "head" table
CREATE TABLE `head` (
  `id` integer NOT NULL,
  `position` integer NOT NULL,
  `sequence` integer NOT NULL,
  `time` integer NOT NULL,
  `movement_hash` text NOT NULL,
  `hash` text NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "holdings" table
CREATE TABLE `holdings` (
  `id` text NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `month` integer NOT NULL,
  `idle` bool NOT NULL,
  `figures` json NULL,
  `layers` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "inbounds" table
CREATE TABLE `inbounds` (
  `id` text NOT NULL,
  `state` text NOT NULL,
  `warehouse` text NOT NULL,
  `from_warehouse` text NOT NULL,
  `lines` json NULL,
  `currency` text NOT NULL,
  `rate` text NOT NULL,
  `arrival_time` integer NOT NULL,
  `supplier_order` text NOT NULL,
  `version` integer NOT NULL,
  `create_time` integer NOT NULL,
  `update_time` integer NOT NULL,
  `digest` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "inbound_create_time" to table: "inbounds"
CREATE INDEX `inbound_create_time` ON `inbounds` (`create_time`);
-- Create index "inbound_state_create_time" to table: "inbounds"
CREATE INDEX `inbound_state_create_time` ON `inbounds` (`state`, `create_time`);
-- Create "incidents" table
CREATE TABLE `incidents` (
  `id` text NOT NULL,
  `kind` text NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `reference` text NOT NULL,
  `severity` text NOT NULL,
  `state` text NOT NULL,
  `summary` text NOT NULL,
  `gap` integer NOT NULL,
  `context` json NULL,
  `note` text NOT NULL,
  `acknowledger` text NOT NULL,
  `create_time` integer NOT NULL,
  `update_time` integer NOT NULL,
  `resolve_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "incident_create_time" to table: "incidents"
CREATE INDEX `incident_create_time` ON `incidents` (`create_time`);
-- Create index "incident_state_kind_create_time" to table: "incidents"
CREATE INDEX `incident_state_kind_create_time` ON `incidents` (`state`, `kind`, `create_time`);
-- Create "layer_pages" table
CREATE TABLE `layer_pages` (
  `id` text NOT NULL,
  `layers` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "leases" table
CREATE TABLE `leases` (
  `id` text NOT NULL,
  `holder` text NOT NULL,
  `expire_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "levels" table
CREATE TABLE `levels` (
  `id` text NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `in_transit` integer NOT NULL,
  `available` integer NOT NULL,
  `reserved` integer NOT NULL,
  `committed` integer NOT NULL,
  `picking` integer NOT NULL,
  `damaged` integer NOT NULL,
  `safety_stock` integer NOT NULL,
  `reorder_point` integer NOT NULL,
  `unit_cost` text NOT NULL,
  `book_cost` text NOT NULL,
  `frozen` bool NOT NULL,
  `arrivals` json NULL,
  `report_time` integer NOT NULL,
  `basis` text NOT NULL,
  `found` integer NOT NULL,
  `shelf_time` integer NOT NULL,
  `version` integer NOT NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create index "level_warehouse_id" to table: "levels"
CREATE INDEX `level_warehouse_id` ON `levels` (`warehouse`, `id`);
-- Create "lots" table
CREATE TABLE `lots` (
  `id` text NOT NULL,
  `inbound` text NOT NULL,
  `sku` text NOT NULL,
  `purchase` bool NOT NULL,
  `units` integer NOT NULL,
  `price` text NOT NULL,
  `charges` json NULL,
  `spans` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "movements" table
CREATE TABLE `movements` (
  `id` integer NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `from_state` text NOT NULL,
  `to_state` text NOT NULL,
  `quantity` integer NOT NULL,
  `available_after` integer NOT NULL,
  `cause` text NOT NULL,
  `reason` text NOT NULL,
  `reference` text NOT NULL,
  `actor` text NOT NULL,
  `unit_cost` text NOT NULL,
  `occur_time` integer NOT NULL,
  `create_time` integer NOT NULL,
  `shelf` text NULL,
  `hash` text NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "movement_sku_id" to table: "movements"
CREATE INDEX `movement_sku_id` ON `movements` (`sku`, `id`);
-- Create index "movement_reference" to table: "movements"
CREATE INDEX `movement_reference` ON `movements` (`reference`);
-- Create index "movement_shelf_occur_time" to table: "movements"
CREATE INDEX `movement_shelf_occur_time` ON `movements` (`shelf`, `occur_time`) WHERE shelf IS NOT NULL;
-- Create "order_costs" table
CREATE TABLE `order_costs` (
  `id` text NOT NULL,
  `parts` json NULL,
  `charges` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "periods" table
CREATE TABLE `periods` (
  `id` text NOT NULL,
  `level` text NULL,
  `month` integer NOT NULL,
  `next_month` integer NOT NULL,
  `figures` json NULL,
  PRIMARY KEY (`id`)
);
-- Create index "period_level_next_month" to table: "periods"
CREATE INDEX `period_level_next_month` ON `periods` (`level`, `next_month`);
-- Create "refund_counts" table
CREATE TABLE `refund_counts` (
  `id` text NOT NULL,
  `lots` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "reports" table
CREATE TABLE `reports` (
  `id` text NOT NULL,
  `warehouse` text NOT NULL,
  `as_of` integer NOT NULL,
  `basis` text NOT NULL,
  `complete` bool NOT NULL,
  `source` text NOT NULL,
  `actor` text NOT NULL,
  `changed` integer NOT NULL,
  `unchanged` integer NOT NULL,
  `outdated` integer NOT NULL,
  `unknown_codes` integer NOT NULL,
  `reached` text NOT NULL,
  `finished` bool NOT NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "report_create_time" to table: "reports"
CREATE INDEX `report_create_time` ON `reports` (`create_time`);
-- Create index "report_warehouse_create_time" to table: "reports"
CREATE INDEX `report_warehouse_create_time` ON `reports` (`warehouse`, `create_time`);
-- Create "requests" table
CREATE TABLE `requests` (
  `id` text NOT NULL,
  `digest` integer NOT NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create index "request_create_time" to table: "requests"
CREATE INDEX `request_create_time` ON `requests` (`create_time`);
-- Create "reservations" table
CREATE TABLE `reservations` (
  `id` text NOT NULL,
  `state` text NOT NULL,
  `lines` json NULL,
  `allocations` json NULL,
  `channel` text NOT NULL,
  `warehouse` text NOT NULL,
  `country` text NOT NULL,
  `strategy` text NOT NULL,
  `buyer` text NOT NULL,
  `amount` text NOT NULL,
  `paid` bool NOT NULL,
  `sale` text NOT NULL,
  `sale_units` integer NOT NULL,
  `fenced` bool NOT NULL,
  `expire_time` integer NOT NULL,
  `due_time` integer NULL,
  `create_time` integer NOT NULL,
  `update_time` integer NOT NULL,
  `digest` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "reservation_create_time" to table: "reservations"
CREATE INDEX `reservation_create_time` ON `reservations` (`create_time`);
-- Create index "reservation_due_time" to table: "reservations"
CREATE INDEX `reservation_due_time` ON `reservations` (`due_time`) WHERE due_time IS NOT NULL;
-- Create "skus" table
CREATE TABLE `skus` (
  `id` text NOT NULL,
  `code` text NOT NULL,
  `name` text NOT NULL,
  `unit_cost` text NOT NULL,
  `aliases` json NULL,
  `components` json NULL,
  `warehouses` json NULL,
  `bundles` json NULL,
  `set_aside` json NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create "sales" table
CREATE TABLE `sales` (
  `id` text NOT NULL,
  `code` text NOT NULL,
  `sku` text NOT NULL,
  `quantity` integer NOT NULL,
  `per_buyer` integer NOT NULL,
  `start_time` integer NOT NULL,
  `end_time` integer NOT NULL,
  `exclusive` bool NOT NULL,
  `sold` integer NOT NULL,
  `first_order_time` integer NOT NULL,
  `reopenings` integer NOT NULL,
  `version` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "sale_end_time" to table: "sales"
CREATE INDEX `sale_end_time` ON `sales` (`end_time`);
-- Create "sale_attempts" table
CREATE TABLE `sale_attempts` (
  `id` text NOT NULL,
  `sale` text NOT NULL,
  `buyer` text NOT NULL,
  `refused` integer NOT NULL,
  `abandoned` integer NOT NULL,
  `score` integer NOT NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "saleattempt_sale_score" to table: "sale_attempts"
CREATE INDEX `saleattempt_sale_score` ON `sale_attempts` (`sale`, `score`);
-- Create index "saleattempt_create_time" to table: "sale_attempts"
CREATE INDEX `saleattempt_create_time` ON `sale_attempts` (`create_time`);
-- Create "sale_buyers" table
CREATE TABLE `sale_buyers` (
  `id` text NOT NULL,
  `sale` text NOT NULL,
  `buyer` text NOT NULL,
  `units` integer NOT NULL,
  PRIMARY KEY (`id`)
) WITHOUT ROWID;
-- Create "shops" table
CREATE TABLE `shops` (
  `id` text NOT NULL,
  `ledger` text NOT NULL,
  `currency` text NOT NULL,
  `time_zone` text NOT NULL,
  `warehouses` json NULL,
  `channels` json NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "shop_events" table
CREATE TABLE `shop_events` (
  `id` text NOT NULL,
  `type` text NOT NULL,
  `sku` text NOT NULL,
  `reservation` text NOT NULL,
  `buyer` text NOT NULL,
  `quantity` integer NOT NULL,
  `counter` text NULL,
  `stock_after` integer NOT NULL,
  `occur_time` integer NOT NULL,
  `due_time` integer NULL,
  PRIMARY KEY (`id`)
);
-- Create index "shopevent_reservation" to table: "shop_events"
CREATE INDEX `shopevent_reservation` ON `shop_events` (`reservation`);
-- Create index "shopevent_occur_time" to table: "shop_events"
CREATE INDEX `shopevent_occur_time` ON `shop_events` (`occur_time`);
-- Create index "shopevent_counter_occur_time" to table: "shop_events"
CREATE INDEX `shopevent_counter_occur_time` ON `shop_events` (`counter`, `occur_time`) WHERE counter IS NOT NULL;
-- Create index "shopevent_due_time" to table: "shop_events"
CREATE INDEX `shopevent_due_time` ON `shop_events` (`due_time`) WHERE due_time IS NOT NULL;
-- Create "shortfalls" table
CREATE TABLE `shortfalls` (
  `id` text NOT NULL,
  `sku` text NOT NULL,
  `warehouse` text NOT NULL,
  `lots` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "warehouses" table
CREATE TABLE `warehouses` (
  `id` text NOT NULL,
  `code` text NOT NULL,
  `name` text NOT NULL,
  `kind` text NOT NULL,
  `priority` integer NOT NULL,
  `country` text NOT NULL,
  `paused` bool NOT NULL,
  `stale_after` integer NOT NULL,
  `max_sellable` integer NOT NULL,
  `oversold_grace` integer NOT NULL,
  `webhook_secret` text NOT NULL,
  `used` bool NOT NULL,
  `report_time` integer NOT NULL,
  `complete_time` integer NOT NULL,
  `complete_basis` text NOT NULL,
  `create_time` integer NOT NULL,
  `file_settings` json NULL,
  `sync` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "counts" table
CREATE TABLE `counts` (
  `id` text NOT NULL,
  `warehouse` text NOT NULL,
  `state` text NOT NULL,
  `skus` integer NOT NULL,
  `units` integer NOT NULL,
  `scans` integer NOT NULL,
  `create_time` integer NOT NULL,
  `update_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create index "stocktake_create_time" to table: "counts"
CREATE INDEX `stocktake_create_time` ON `counts` (`create_time`);
-- Create "subscriptions" table
CREATE TABLE `subscriptions` (
  `id` text NOT NULL,
  `url` text NOT NULL,
  `secret` text NOT NULL,
  `events` json NULL,
  `paused` bool NOT NULL,
  `pause_reason` text NOT NULL,
  `start_position` integer NOT NULL,
  `create_time` integer NOT NULL,
  PRIMARY KEY (`id`)
);
-- Create "supplier_orders" table
CREATE TABLE `supplier_orders` (
  `id` text NOT NULL,
  `links` json NULL,
  PRIMARY KEY (`id`)
);
-- Create "vouchers" table
CREATE TABLE `vouchers` (
  `id` text NOT NULL,
  `create_time` integer NOT NULL,
  `actor` text NOT NULL,
  `reason` text NOT NULL,
  `skus` text NOT NULL,
  `entries` json NULL,
  PRIMARY KEY (`id`)
);
INSERT INTO head VALUES (1, 0, 0, 0, '', '');
