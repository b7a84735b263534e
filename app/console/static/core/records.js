// Lists of the API's records.

/** Each record keeps its first place, and its last value. */
export const withoutRepeats = (records) => [...new Map(records.map((record) => [record.uuid, record])).values()];
