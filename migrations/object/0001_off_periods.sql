UPDATE `documents` SET `value` = json_set(json_remove(`value`, '$.config.lastOff'),
	'$.config.offPeriods', iif(`value` ->> '$.config.lastOff' IS NULL, json_array(), json_array(`value` -> '$.config.lastOff')),
	'$.config.isCustomerUrl', json('false'), '$.config.listenerKey', NULL, '$.config.maxConcurrency', 5)
WHERE `id` = 1 AND `value` ->> '$.config' IS NOT NULL;
