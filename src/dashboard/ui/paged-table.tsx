import { Pager, type Paging } from "./pager.tsx";
import { Loaded, type Query } from "./states.tsx";
import { Table, type TableProps } from "./table.tsx";

interface Props<Row> extends Omit<TableProps<Row>, "rows"> {
  query: Query<{ data: Row[]; next_cursor: string | null }>;
  paging: Paging;
}

/** One page of a list from the API, with the way to the others. */
export function PagedTable<Row>({ query, paging, ...table }: Props<Row>) {
  return (
    <Loaded query={query}>
      {({ data, next_cursor }) => (
        <>
          <Table {...table} rows={data} />
          <Pager paging={paging} next={next_cursor} />
        </>
      )}
    </Loaded>
  );
}
