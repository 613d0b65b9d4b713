export class BoxOffice {
  constructor(store) {
    this.store = store;
  }

  async open(show, seats) {
    await this.store.set(show, { seats, buyers: [] });
  }

  async buyers(show) {
    return (await this.store.get(show)).buyers;
  }

  /** Resolves to false if the show is sold out. */
  async reserve(show, buyer) {
    const { seats, buyers } = await this.store.get(show);
    if (buyers.length >= seats) return false;
    await this.store.set(show, { seats, buyers: [...buyers, buyer] });
    return true;
  }

  async cancel(show, buyer) {
    const { seats, buyers } = await this.store.get(show);
    await this.store.set(show, { seats, buyers: buyers.filter((name) => name !== buyer) });
  }
}
