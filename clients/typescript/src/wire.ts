// The code that flatc generates from protocol/orrery.fbs. Its own index leaves some of it out.
export * from '../generated/orrery_generated';
export * from '../generated/orrery/wire/admitted';
export * from '../generated/orrery/wire/answer';
export * from '../generated/orrery/wire/answers';
export * from '../generated/orrery/wire/asset-piece';
export * from '../generated/orrery/wire/client-frame';
export * from '../generated/orrery/wire/commands';
export * from '../generated/orrery/wire/event';
export * from '../generated/orrery/wire/fetch-asset';
export * from '../generated/orrery/wire/input';
export * from '../generated/orrery/wire/join';
export * from '../generated/orrery/wire/leave';
export * from '../generated/orrery/wire/prediction';
export * from '../generated/orrery/wire/struct-schema';
export * from '../generated/orrery/wire/value';
