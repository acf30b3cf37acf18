-- A configuration with version 0 is read again when the object starts, in case D1 now restricts it.
UPDATE `documents` SET `value` = json_set(json_remove(`value`, '$.config.lastOff'),
	'$.config.offPeriods', iif(`value` ->> '$.config.lastOff' IS NULL, json_array(), json_array(`value` -> '$.config.lastOff')),
	'$.config.restrictedTo', NULL, '$.config.version', iif(`value` ->> '$.config.version' >= 3, 0, `value` ->> '$.config.version'),
	'$.config.listenerKey', NULL, '$.config.maxConcurrency', 5)
WHERE `id` = 1 AND `value` ->> '$.config' IS NOT NULL;
