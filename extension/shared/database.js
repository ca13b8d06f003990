// The extension's IndexedDB databases. Unlike its own storage, no content script can read them.

/**
 * @template T
 * @param {string} name Of a database with one store.
 * @param {string} store
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 * @returns {Promise<T>} Once it is on the disk.
 */
export async function inStore(name, store, mode, ask) {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.result.createObjectStore(store);
  await new Promise((resolve, reject) => {
    opening.onsuccess = resolve;
    opening.onerror = () => reject(opening.error);
  });
  const transaction = opening.result.transaction(store, mode);
  const request = ask(transaction.objectStore(store));
  opening.result.close(); // It waits for the transaction.
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}
