/** What a filter bar has chosen. Every part must hold. */
export interface Bar {
  statuses?: string[];
  /** Null is "unassigned". */
  assignee?: number | null;
  label?: number;
  text?: string;
  updatedFrom?: string;
  dueBefore?: string;
}

const given = <T>(value: T | undefined, test: (value: T) => object) =>
  value === undefined ? undefined : test(value);

export const asWhere = (bar: Bar) => ({
  status: given(bar.statuses, (_in) => ({ _in })),
  assigneeId: given(bar.assignee, (_eq) => (_eq === null ? { _isNull: true } : { _eq })),
  labels: given(bar.label, (_eq) => ({ _some: { rowId: { _eq } } })),
  title: given(bar.text, (_icontains) => ({ _icontains })),
  updatedAt: given(bar.updatedFrom, (_gte) => ({ _gte })),
  dueOn: given(bar.dueBefore, (_lt) => ({ _lt })),
});

export const asConnectionFilter = (bar: Bar) => ({
  status: given(bar.statuses, (values) => ({ in: values })),
  assigneeId: given(bar.assignee, (equalTo) => (equalTo === null ? { isNull: true } : { equalTo })),
  issueLabelsByIssueId: given(bar.label, (equalTo) => ({ some: { labelId: { equalTo } } })),
  title: given(bar.text, (includesInsensitive) => ({ includesInsensitive })),
  updatedAt: given(bar.updatedFrom, (greaterThanOrEqualTo) => ({ greaterThanOrEqualTo })),
  dueOn: given(bar.dueBefore, (lessThan) => ({ lessThan })),
});
