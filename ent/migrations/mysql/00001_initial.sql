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
CREATE TABLE IF NOT EXISTS `api_keys` (
  `id` varbinary(2048) NOT NULL,
  `name` varbinary(512) NOT NULL,
  `role` varchar(64) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `secret_hash` varchar(64) NOT NULL,
  `create_time` bigint NOT NULL,
  `revoke_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "alarms" table
CREATE TABLE IF NOT EXISTS `alarms` (
  `id` varbinary(2048) NOT NULL,
  `incident` varchar(64) NOT NULL,
  `clear_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "aliases" table
CREATE TABLE IF NOT EXISTS `aliases` (
  `id` varbinary(2048) NOT NULL,
  `code` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `units` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "barred_buyers" table
CREATE TABLE IF NOT EXISTS `barred_buyers` (
  `id` varbinary(2048) NOT NULL,
  `reason` longtext NOT NULL,
  `actor` varbinary(512) NOT NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "baselines" table
CREATE TABLE IF NOT EXISTS `baselines` (
  `id` varbinary(2048) NOT NULL,
  `history` longblob NULL,
  `update_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "callbacks" table
CREATE TABLE IF NOT EXISTS `callbacks` (
  `id` varbinary(2048) NOT NULL,
  `message_id` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `type` longtext NOT NULL,
  `body` longtext NOT NULL,
  `outcome` varchar(64) NOT NULL,
  `reason` varchar(64) NOT NULL,
  `message` longtext NOT NULL,
  `actor` longtext NOT NULL,
  `first_sequence` bigint NOT NULL,
  `last_sequence` bigint NOT NULL,
  `check_state` varchar(64) NOT NULL,
  `findings` longblob NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `callback_create_time` (`create_time`),
  INDEX `callback_outcome_create_time` (`outcome`, `create_time`),
  INDEX `callback_check_state` (`check_state`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "channels" table
CREATE TABLE IF NOT EXISTS `channels` (
  `id` varbinary(2048) NOT NULL,
  `code` varbinary(512) NOT NULL,
  `warehouses` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "checkpoints" table
CREATE TABLE IF NOT EXISTS `checkpoints` (
  `id` varbinary(2048) NOT NULL,
  `sequence` bigint NOT NULL,
  `in_transit` bigint NOT NULL,
  `available` bigint NOT NULL,
  `reserved` bigint NOT NULL,
  `committed` bigint NOT NULL,
  `picking` bigint NOT NULL,
  `damaged` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "compensations" table
CREATE TABLE IF NOT EXISTS `compensations` (
  `id` varbinary(2048) NOT NULL,
  `state` varchar(64) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `buyer` varbinary(512) NOT NULL,
  `amount` varchar(64) NOT NULL,
  `paid` bool NOT NULL,
  `begun` bool NOT NULL,
  `cleared` bool NOT NULL,
  `rejected` bool NOT NULL,
  `reason` longtext NOT NULL,
  `steps` longblob NULL,
  `audit` longblob NULL,
  `next_time` bigint NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `compensation_create_time` (`create_time`),
  INDEX `compensation_state_create_time` (`state`, `create_time`),
  INDEX `compensation_next_time` (`next_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "costs" table
CREATE TABLE IF NOT EXISTS `costs` (
  `id` varbinary(2048) NOT NULL,
  `kind` varchar(64) NOT NULL,
  `inbound` varbinary(512) NOT NULL,
  `reservation` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `amount` varchar(64) NOT NULL,
  `currency` varchar(64) NOT NULL,
  `rate` varchar(64) NOT NULL,
  `spread` varchar(64) NOT NULL,
  `value` varchar(64) NOT NULL,
  `create_time` bigint NOT NULL,
  `digest` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `cost_create_time` (`create_time`),
  INDEX `cost_inbound` (`inbound`),
  INDEX `cost_reservation` (`reservation`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "count_lines" table
CREATE TABLE IF NOT EXISTS `count_lines` (
  `id` varbinary(2048) NOT NULL,
  `reference` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `quantity` bigint NOT NULL,
  `first_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `countline_reference` (`reference`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "cursors" table
CREATE TABLE IF NOT EXISTS `cursors` (
  `id` varbinary(2048) NOT NULL,
  `position` bigint NOT NULL,
  `sequence` bigint NOT NULL,
  `time` bigint NOT NULL,
  `movement_hash` varchar(64) NOT NULL,
  `hash` varchar(64) NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "deliveries" table
CREATE TABLE IF NOT EXISTS `deliveries` (
  `id` varbinary(2048) NOT NULL,
  `subscription` varbinary(512) NOT NULL,
  `webhook_id` varbinary(512) NOT NULL,
  `event` varchar(64) NOT NULL,
  `body` longtext NOT NULL,
  `state` varchar(64) NOT NULL,
  `attempts` bigint NOT NULL,
  `failure` longtext NOT NULL,
  `due_time` bigint NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `delivery_subscription_due_time_webhook_id` (`subscription`, `due_time`, `webhook_id`),
  INDEX `delivery_subscription_state_webhook_id` (`subscription`, `state`, `webhook_id`),
  INDEX `delivery_create_time` (`create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "log_entries" table
CREATE TABLE IF NOT EXISTS `log_entries` (
  `id` bigint NOT NULL,
  `sequence` bigint NOT NULL,
  `time` bigint NOT NULL,
  `movement_hash` varchar(64) NOT NULL,
  `hash` varchar(64) NOT NULL,
  `changes` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "head" table
CREATE TABLE IF NOT EXISTS `head` (
  `id` bigint NOT NULL,
  `position` bigint NOT NULL,
  `sequence` bigint NOT NULL,
  `time` bigint NOT NULL,
  `movement_hash` varchar(64) NOT NULL,
  `hash` varchar(64) NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "holdings" table
CREATE TABLE IF NOT EXISTS `holdings` (
  `id` varbinary(2048) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `month` bigint NOT NULL,
  `idle` bool NOT NULL,
  `figures` longblob NULL,
  `layers` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "inbounds" table
CREATE TABLE IF NOT EXISTS `inbounds` (
  `id` varbinary(2048) NOT NULL,
  `state` varchar(64) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `from_warehouse` varbinary(512) NOT NULL,
  `lines` longblob NULL,
  `currency` varchar(64) NOT NULL,
  `rate` varchar(64) NOT NULL,
  `arrival_time` bigint NOT NULL,
  `supplier_order` varbinary(512) NOT NULL,
  `version` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  `update_time` bigint NOT NULL,
  `digest` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `inbound_create_time` (`create_time`),
  INDEX `inbound_state_create_time` (`state`, `create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "incidents" table
CREATE TABLE IF NOT EXISTS `incidents` (
  `id` varbinary(2048) NOT NULL,
  `kind` varchar(64) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `reference` varbinary(512) NOT NULL,
  `severity` varchar(64) NOT NULL,
  `state` varchar(64) NOT NULL,
  `summary` longtext NOT NULL,
  `gap` bigint NOT NULL,
  `context` longblob NULL,
  `note` longtext NOT NULL,
  `acknowledger` longtext NOT NULL,
  `create_time` bigint NOT NULL,
  `update_time` bigint NOT NULL,
  `resolve_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `incident_create_time` (`create_time`),
  INDEX `incident_state_kind_create_time` (`state`, `kind`, `create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "layer_pages" table
CREATE TABLE IF NOT EXISTS `layer_pages` (
  `id` varbinary(2048) NOT NULL,
  `layers` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "leases" table
CREATE TABLE IF NOT EXISTS `leases` (
  `id` varbinary(2048) NOT NULL,
  `holder` varbinary(512) NOT NULL,
  `expire_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "levels" table
CREATE TABLE IF NOT EXISTS `levels` (
  `id` varbinary(2048) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `in_transit` bigint NOT NULL,
  `available` bigint NOT NULL,
  `reserved` bigint NOT NULL,
  `committed` bigint NOT NULL,
  `picking` bigint NOT NULL,
  `damaged` bigint NOT NULL,
  `safety_stock` bigint NOT NULL,
  `reorder_point` bigint NOT NULL,
  `unit_cost` varchar(64) NOT NULL,
  `book_cost` varchar(64) NOT NULL,
  `frozen` bool NOT NULL,
  `arrivals` longblob NULL,
  `report_time` bigint NOT NULL,
  `basis` varchar(64) NOT NULL,
  `found` bigint NOT NULL,
  `shelf_time` bigint NOT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `level_warehouse_id` (`warehouse`, `id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "lots" table
CREATE TABLE IF NOT EXISTS `lots` (
  `id` varbinary(2048) NOT NULL,
  `inbound` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `purchase` bool NOT NULL,
  `units` bigint NOT NULL,
  `price` varchar(64) NOT NULL,
  `charges` longblob NULL,
  `spans` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "movements" table
CREATE TABLE IF NOT EXISTS `movements` (
  `id` bigint NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `from_state` varchar(64) NOT NULL,
  `to_state` varchar(64) NOT NULL,
  `quantity` bigint NOT NULL,
  `available_after` bigint NOT NULL,
  `cause` varchar(64) NOT NULL,
  `reason` longtext NOT NULL,
  `reference` varbinary(512) NOT NULL,
  `actor` longtext NOT NULL,
  `unit_cost` varchar(64) NOT NULL,
  `occur_time` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  `shelf` varbinary(2048) NULL,
  `hash` varchar(64) NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `movement_sku_id` (`sku`, `id`),
  INDEX `movement_reference` (`reference`),
  INDEX `movement_shelf_occur_time` (`shelf`, `occur_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "order_costs" table
CREATE TABLE IF NOT EXISTS `order_costs` (
  `id` varbinary(2048) NOT NULL,
  `parts` longblob NULL,
  `charges` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "periods" table
CREATE TABLE IF NOT EXISTS `periods` (
  `id` varbinary(2048) NOT NULL,
  `level` varbinary(2048) NULL,
  `month` bigint NOT NULL,
  `next_month` bigint NOT NULL,
  `figures` longblob NULL,
  PRIMARY KEY (`id`),
  INDEX `period_level_next_month` (`level`, `next_month`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "refund_counts" table
CREATE TABLE IF NOT EXISTS `refund_counts` (
  `id` varbinary(2048) NOT NULL,
  `lots` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "reports" table
CREATE TABLE IF NOT EXISTS `reports` (
  `id` varbinary(2048) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `as_of` bigint NOT NULL,
  `basis` varchar(64) NOT NULL,
  `complete` bool NOT NULL,
  `source` longtext NOT NULL,
  `actor` longtext NOT NULL,
  `changed` bigint NOT NULL,
  `unchanged` bigint NOT NULL,
  `outdated` bigint NOT NULL,
  `unknown_codes` bigint NOT NULL,
  `reached` longtext NOT NULL,
  `finished` bool NOT NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `report_create_time` (`create_time`),
  INDEX `report_warehouse_create_time` (`warehouse`, `create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "requests" table
CREATE TABLE IF NOT EXISTS `requests` (
  `id` varbinary(2048) NOT NULL,
  `digest` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `request_create_time` (`create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "reservations" table
CREATE TABLE IF NOT EXISTS `reservations` (
  `id` varbinary(2048) NOT NULL,
  `state` varchar(64) NOT NULL,
  `lines` longblob NULL,
  `allocations` longblob NULL,
  `channel` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `country` varchar(64) NOT NULL,
  `strategy` varchar(64) NOT NULL,
  `buyer` varbinary(512) NOT NULL,
  `amount` varchar(64) NOT NULL,
  `paid` bool NOT NULL,
  `sale` varbinary(512) NOT NULL,
  `sale_units` bigint NOT NULL,
  `fenced` bool NOT NULL,
  `expire_time` bigint NOT NULL,
  `due_time` bigint NULL,
  `create_time` bigint NOT NULL,
  `update_time` bigint NOT NULL,
  `digest` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `reservation_create_time` (`create_time`),
  INDEX `reservation_due_time` (`due_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "skus" table
CREATE TABLE IF NOT EXISTS `skus` (
  `id` varbinary(2048) NOT NULL,
  `code` varbinary(512) NOT NULL,
  `name` longtext NOT NULL,
  `unit_cost` varchar(64) NOT NULL,
  `aliases` longblob NULL,
  `components` longblob NULL,
  `warehouses` longblob NULL,
  `bundles` longblob NULL,
  `set_aside` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "sales" table
CREATE TABLE IF NOT EXISTS `sales` (
  `id` varbinary(2048) NOT NULL,
  `code` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `quantity` bigint NOT NULL,
  `per_buyer` bigint NOT NULL,
  `start_time` bigint NOT NULL,
  `end_time` bigint NOT NULL,
  `exclusive` bool NOT NULL,
  `sold` bigint NOT NULL,
  `first_order_time` bigint NOT NULL,
  `reopenings` bigint NOT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `sale_end_time` (`end_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "sale_attempts" table
CREATE TABLE IF NOT EXISTS `sale_attempts` (
  `id` varbinary(2048) NOT NULL,
  `sale` varbinary(512) NOT NULL,
  `buyer` varbinary(512) NOT NULL,
  `refused` bigint NOT NULL,
  `abandoned` bigint NOT NULL,
  `score` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `saleattempt_sale_score` (`sale`, `score`),
  INDEX `saleattempt_create_time` (`create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "sale_buyers" table
CREATE TABLE IF NOT EXISTS `sale_buyers` (
  `id` varbinary(2048) NOT NULL,
  `sale` varbinary(512) NOT NULL,
  `buyer` varbinary(512) NOT NULL,
  `units` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "shops" table
CREATE TABLE IF NOT EXISTS `shops` (
  `id` varbinary(2048) NOT NULL,
  `ledger` varchar(64) NOT NULL,
  `currency` varchar(64) NOT NULL,
  `time_zone` varchar(64) NOT NULL,
  `warehouses` longblob NULL,
  `channels` longblob NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "shop_events" table
CREATE TABLE IF NOT EXISTS `shop_events` (
  `id` varbinary(2048) NOT NULL,
  `type` varchar(64) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `reservation` varbinary(512) NOT NULL,
  `buyer` varbinary(512) NOT NULL,
  `quantity` bigint NOT NULL,
  `counter` varbinary(2048) NULL,
  `stock_after` bigint NOT NULL,
  `occur_time` bigint NOT NULL,
  `due_time` bigint NULL,
  PRIMARY KEY (`id`),
  INDEX `shopevent_reservation` (`reservation`),
  INDEX `shopevent_occur_time` (`occur_time`),
  INDEX `shopevent_counter_occur_time` (`counter`, `occur_time`),
  INDEX `shopevent_due_time` (`due_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "shortfalls" table
CREATE TABLE IF NOT EXISTS `shortfalls` (
  `id` varbinary(2048) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `lots` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "warehouses" table
CREATE TABLE IF NOT EXISTS `warehouses` (
  `id` varbinary(2048) NOT NULL,
  `code` varbinary(512) NOT NULL,
  `name` longtext NOT NULL,
  `kind` varchar(64) NOT NULL,
  `priority` bigint NOT NULL,
  `country` varchar(64) NOT NULL,
  `paused` bool NOT NULL,
  `stale_after` bigint NOT NULL,
  `max_sellable` bigint NOT NULL,
  `oversold_grace` bigint NOT NULL,
  `webhook_secret` longtext NOT NULL,
  `used` bool NOT NULL,
  `report_time` bigint NOT NULL,
  `complete_time` bigint NOT NULL,
  `complete_basis` varchar(64) NOT NULL,
  `create_time` bigint NOT NULL,
  `file_settings` longblob NULL,
  `sync` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "counts" table
CREATE TABLE IF NOT EXISTS `counts` (
  `id` varbinary(2048) NOT NULL,
  `warehouse` varbinary(512) NOT NULL,
  `state` varchar(64) NOT NULL,
  `skus` bigint NOT NULL,
  `units` bigint NOT NULL,
  `scans` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  `update_time` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `stocktake_create_time` (`create_time`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "subscriptions" table
CREATE TABLE IF NOT EXISTS `subscriptions` (
  `id` varbinary(2048) NOT NULL,
  `url` longtext NOT NULL,
  `secret` longtext NOT NULL,
  `events` longblob NULL,
  `paused` bool NOT NULL,
  `pause_reason` longtext NOT NULL,
  `start_position` bigint NOT NULL,
  `create_time` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "supplier_orders" table
CREATE TABLE IF NOT EXISTS `supplier_orders` (
  `id` varbinary(2048) NOT NULL,
  `links` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
-- Create "vouchers" table
CREATE TABLE IF NOT EXISTS `vouchers` (
  `id` varbinary(2048) NOT NULL,
  `create_time` bigint NOT NULL,
  `actor` longtext NOT NULL,
  `reason` longtext NOT NULL,
  `skus` longtext NOT NULL,
  `entries` longblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
INSERT IGNORE INTO head VALUES (1, 0, 0, 0, '', '');
