export const cronDisplayKey = "tickbook:cronDisplay";
